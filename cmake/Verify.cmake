# The fixed part of a harness is embedded as text, for the user's compiler to build.
file(GLOB runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/verify/runtime/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime_files})
set(embedded "")
foreach(path IN LISTS runtime_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND embedded "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/runtime_files.inc CONTENT "@embedded@" @ONLY)
set_property(SOURCE lib/verify/workshop.cpp PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

# It is also built here, but only so that the compiler and the linter check it.
add_library(renest_runtime OBJECT lib/verify/runtime/main.c)
target_compile_definitions(renest_runtime PRIVATE _GNU_SOURCE)
target_link_libraries(renest_runtime PRIVATE renest_options)
