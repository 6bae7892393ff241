find_package(GTest CONFIG REQUIRED)

add_library(test_support STATIC support/compile.cpp support/folder.cpp)
target_link_libraries(test_support PUBLIC renest_options)
set_property(SOURCE support/folder.cpp PROPERTY COMPILE_DEFINITIONS
  RENEST_PROGRAM="$<TARGET_FILE:renest>" RENEST_SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

# The programs that test_compare builds link test_runner, which holds their `main`.
add_library(test_runner STATIC support/runner.cpp)
target_link_libraries(test_runner PRIVATE renest_options)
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
renest_test(cli test_support clang_libraries)

renest_test(rules test_compare renest_rules)
renest_test(regressions test_compare)
target_sources(regressions_test PRIVATE rules/cases.cpp)
renest_test(package test_support)
target_compile_definitions(package_test PRIVATE RENEST_BUILD_ROOT="${PROJECT_BINARY_DIR}")

file(GLOB random_sources CONFIGURE_DEPENDS random/*.cpp)
add_executable(random_test ${random_sources})
target_link_libraries(random_test PRIVATE test_compare renest_driver)
add_test(NAME random COMMAND random_test 250 1)

# These use every core themselves.
function(renest_check name script minimum)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/${script}
    "--tool=\"$<TARGET_FILE:renest>\"" --min-rewritten=${minimum} ${ARGN})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

renest_check(traps check-traps 40)
renest_check(samples check-samples 46)
renest_check(builder_programs check-traps 3 ${CMAKE_CURRENT_SOURCE_DIR}/builder/programs)
