find_package(GTest CONFIG REQUIRED)

add_library(test_support STATIC support/compile.cpp support/folder.cpp)
target_link_libraries(test_support PUBLIC renest_options)
set_property(SOURCE support/folder.cpp PROPERTY COMPILE_DEFINITIONS
  RENEST_PROGRAM="$<TARGET_FILE:renest>" RENEST_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

# The programs that test_compare builds link test_runner, which holds their `main`.
add_library(test_runner STATIC support/runner.cpp)
target_link_libraries(test_runner PRIVATE renest_options)
target_compile_options(test_runner PRIVATE -fno-sanitize=all)
add_library(test_compare STATIC support/compare.cpp)
target_link_libraries(test_compare PUBLIC test_support)
target_compile_definitions(test_compare PRIVATE RENEST_RUNNER="$<TARGET_FILE:test_runner>")
add_dependencies(test_compare test_runner)

# One program for each folder, so that a change relinks little.
function(renest_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE GTest::gmock_main ${ARGN})
    add_test(NAME ${folder} COMMAND ${folder}_test)
  endif()
endfunction()

renest_test(model renest_model)
renest_test(poly renest_poly clang_libraries)
renest_test(schedule renest_schedule renest_poly)
renest_test(analysis renest_analysis)
renest_test(plan renest_plan)
renest_test(codegen renest_codegen test_support)
renest_test(frontend renest_frontend test_support)
renest_test(builder renest_frontend test_support)
target_sources(builder_test PRIVATE frontend/project.cpp)
renest_test(rewrite renest_rewrite test_support)
renest_test(driver renest_driver test_support)
renest_test(algebra test_support)
renest_test(cli test_support clang_libraries)
renest_test(verify renest_verify test_support)

renest_test(rules test_compare renest_rules)
renest_test(regressions test_compare)
target_sources(regressions_test PRIVATE rules/cases.cpp)
renest_test(package test_support)
target_compile_definitions(package_test PRIVATE RENEST_BUILD_ROOT="${PROJECT_BINARY_DIR}")

add_library(test_random STATIC random/nest_writer.cpp random/nests.cpp random/setting.cpp
  random/shapes.cpp random/tally.cpp random/values.cpp)
target_link_libraries(test_random PUBLIC test_compare clang_libraries)
add_executable(random_test random/main.cpp random/recipes.cpp)
target_link_libraries(random_test PRIVATE test_random renest_driver)
add_test(NAME random COMMAND random_test 250 1)
add_executable(programs_test random/programs.cpp)
target_link_libraries(programs_test PRIVATE test_random)
add_test(NAME programs_c COMMAND programs_test 40 1)
add_test(NAME programs_cxx COMMAND programs_test 40 3)

# These use every core themselves.
function(renest_check name script minimum)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/${script}
    "--tool=\"$<TARGET_FILE:renest>\"" --min-rewritten=${minimum} ${ARGN})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

renest_check(traps check-traps 40)
renest_check(samples check-samples 46)
renest_check(builder_programs check-traps 3 ${CMAKE_CURRENT_SOURCE_DIR}/builder/programs)

# libFuzzer comes with Clang. Only in scripts/sanitize's build does it see the libraries' branches.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  foreach(name recipe source)
    add_executable(${name}_fuzzer fuzz/${name}_fuzzer.cpp)
    target_compile_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE renest_driver test_support)
  endforeach()

  set(FUZZ_SECONDS "" CACHE STRING "How long each fuzzer runs, if not for a few seeded inputs")
  function(renest_fuzz seeds fuzzer runs)
    set(length -seed=1 -runs=${runs})
    if(FUZZ_SECONDS)
      set(length -max_total_time=${FUZZ_SECONDS})
    endif()
    # Given files, and no folder, it keeps no corpus from one run to the next.
    file(GLOB inputs CONFIGURE_DEPENDS fuzz/${seeds}/*)
    list(JOIN inputs "," inputs)
    add_test(NAME fuzz_${seeds} COMMAND ${fuzzer}_fuzzer ${length} -timeout=120 -max_len=1000
      -seed_inputs=${inputs} -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/${fuzzer}.dict)
  endfunction()

  renest_fuzz(recipe recipe 5000)
  renest_fuzz(directive source 20000)
  renest_fuzz(marker source 10000)
endif()
