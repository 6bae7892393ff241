cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE} CACHE STRING "")
endif()

project(renest VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# renest spends its time in Clang and isl, so higher levels only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

include(cmake/Dependencies.cmake)

add_library(renest_options INTERFACE)
target_compile_options(renest_options INTERFACE -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_include_directories(renest_options INTERFACE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR})

# One static library for each folder. It may use only the libraries that it names.
function(renest_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_library(renest_${name} STATIC ${sources})
    target_link_libraries(renest_${name} PUBLIC renest_options ${ARGN})
  else()
    add_library(renest_${name} INTERFACE)
    target_link_libraries(renest_${name} INTERFACE renest_options ${ARGN})
  endif()
endfunction()

renest_library(support lib/support)
target_link_libraries(renest_support PRIVATE clang_libraries)
renest_library(model lib/model renest_support)
renest_library(poly lib/poly renest_model isl)
renest_library(schedule lib/schedule renest_model)
renest_library(analysis lib/analysis renest_schedule renest_poly)
renest_library(structure lib/structure renest_analysis)
renest_library(rules rules renest_structure)
renest_library(plan lib/plan renest_rules)
renest_library(codegen lib/codegen renest_structure)
renest_library(frontend lib/frontend renest_analysis clang_libraries)
renest_library(rewrite lib/rewrite renest_support clang_libraries)
renest_library(verify lib/verify renest_schedule renest_frontend renest_rewrite)
renest_library(driver lib/driver renest_plan renest_codegen renest_verify)
include(cmake/Verify.cmake)

# This makes the front end build four times as fast. clang-tidy cannot read gcc's kind.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_precompile_headers(renest_frontend PRIVATE
    <clang/AST/ASTContext.h> <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
    <clang/Basic/SourceManager.h> <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h>)
endif()

file(GLOB tool_sources CONFIGURE_DEPENDS tool/*.cpp)
add_executable(renest ${tool_sources})
target_link_libraries(renest PRIVATE renest_driver CLI11::CLI11)
target_compile_definitions(renest PRIVATE RENEST_VERSION="${PROJECT_VERSION}")

include(cmake/Packaging.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
