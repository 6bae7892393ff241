# find_package(Renest) gives the program Renest::renest and this function:
#
#   renest_optimize(<target> [SOURCES <file>...] [OPTIONS <option>...])
#
# The target then compiles rewritten copies of its C and C++ sources, kept in the build folder.
cmake_policy(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/RenestTargets.cmake)

function(renest_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "renest_optimize: expected SOURCES or OPTIONS before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(alias ${target} ALIASED_TARGET)
  if(alias OR NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "renest_optimize: call it on the target's own name, in ${folder}")
  endif()
  get_property(is_repeated TARGET ${target} PROPERTY RENEST_OPTIONS SET)
  if(is_repeated)
    message(FATAL_ERROR "renest_optimize: it was already called on ${target}")
  endif()
  set_property(TARGET ${target} PROPERTY RENEST_OPTIONS --line-directives --quiet ${arg_OPTIONS})
  set_property(TARGET ${target} PROPERTY RENEST_SOURCES ${arg_SOURCES})
  # Later lines may still add sources and flags.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _renest_replace_sources [[${target}]])")
endfunction()

# A relative name is in the source folder, unless the build generates it.
function(_renest_absolute_paths result)
  set(paths)
  foreach(name IN LISTS ARGN)
    set(base ${CMAKE_CURRENT_SOURCE_DIR})
    if(NOT EXISTS ${base}/${name})
      set(base ${CMAKE_CURRENT_BINARY_DIR})
    endif()
    cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY ${base} NORMALIZE)
    list(APPEND paths ${name})
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

function(_renest_replace_sources target)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(chosen TARGET ${target} PROPERTY RENEST_SOURCES)
  # Sources in generator expressions are known only after this runs.
  string(GENEX_STRIP "${sources}" plain)
  _renest_absolute_paths(paths ${plain})
  _renest_absolute_paths(chosen ${chosen})
  foreach(path IN LISTS chosen)
    if(NOT path IN_LIST paths)
      message(FATAL_ERROR "renest_optimize: ${path} is not a source of ${target}")
    endif()
  endforeach()

  set(generated_headers)
  foreach(path IN LISTS paths)
    get_source_file_property(is_generated ${path} GENERATED)
    get_source_file_property(language ${path} LANGUAGE)
    if(is_generated AND NOT language)
      list(APPEND generated_headers ${path})
    endif()
  endforeach()

  foreach(name path IN ZIP_LISTS plain paths)
    get_source_file_property(language ${path} LANGUAGE)
    get_source_file_property(is_header ${path} HEADER_FILE_ONLY)
    list(FIND sources ${name} position)
    if(language MATCHES "^(C|CXX)$" AND NOT is_header AND position GREATER_EQUAL 0
       AND (NOT chosen OR path IN_LIST chosen))
      _renest_add_copy(${target} ${path} ${language} "${generated_headers}" copy)
      list(REMOVE_AT sources ${position})
      list(INSERT sources ${position} ${copy})
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES "${sources}")
endfunction()

# The -std flags that CMake derives from the target's standard and features. The last one counts.
function(_renest_standard_flags target language result)
  get_property(standard TARGET ${target} PROPERTY ${language}_STANDARD)
  get_target_property(extensions ${target} ${language}_EXTENSIONS)
  set(kind STANDARD)
  if(extensions OR extensions MATCHES NOTFOUND)
    set(kind EXTENSION)
  endif()
  set(levels 90 98 99 11 14 17 20 23 26)
  set(flags)
  if(standard)
    set(flags ${CMAKE_${language}${standard}_${kind}_COMPILE_OPTION})
  else()
    set(standard ${CMAKE_${language}_STANDARD_DEFAULT})
  endif()
  list(FIND levels ${standard} position)
  list(SUBLIST levels ${position} -1 levels)
  list(POP_FRONT levels)
  foreach(level IN LISTS levels)
    string(TOLOWER ${language}_std_${level} feature)
    set(is_needed "$<IN_LIST:${feature},$<TARGET_PROPERTY:${target},COMPILE_FEATURES>>")
    list(APPEND flags "$<${is_needed}:${CMAKE_${language}${level}_${kind}_COMPILE_OPTION}>")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(_renest_add_copy target source language generated_headers result)
  string(SHA1 id ${source})
  string(SUBSTRING ${id} 0 8 id)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/renest/${target}/${id})
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    message(FATAL_ERROR "renest_optimize: use a generator with one configuration, such as Ninja")
  endif()
  # The copy has the original's whole path, so that `#include "../x.h"` stays inside its folder.
  set(copy ${folder}${source})

  # RenestRewrite.cmake reads these, under the names of the properties.
  set(settings)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    get_property(own SOURCE ${source} PROPERTY ${property})
    set(shared "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},${property}>>")
    string(APPEND settings "set(TARGET_${property} [==[${shared}]==])\n"
                           "set(SOURCE_${property} [==[${own}]==])\n")
  endforeach()
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  _renest_standard_flags(${target} ${language} standard_flags)
  set(program $<TARGET_FILE:Renest::renest>)
  set(options $<TARGET_PROPERTY:${target},RENEST_OPTIONS>)
  set(precompiled $<TARGET_PROPERTY:${target},PRECOMPILE_HEADERS>)
  set(language_flags "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
  set(current_folders)
  if(CMAKE_INCLUDE_CURRENT_DIR)
    set(current_folders ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  foreach(name program options source copy folder language language_flags standard_flags
               precompiled current_folders)
    string(APPEND settings "set(${name} [==[${${name}}]==])\n")
  endforeach()
  # Unlike a custom command, this sees $<COMPILE_LANGUAGE>. It changes only when the flags do.
  file(GENERATE OUTPUT ${folder}.cmake CONTENT "${settings}"
    CONDITION $<COMPILE_LANGUAGE:${language}> TARGET ${target})

  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RenestRewrite.cmake)
  get_property(object_depends SOURCE ${source} PROPERTY OBJECT_DEPENDS)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE shown)
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -DSETTINGS=${folder}.cmake -P ${script}
    DEPENDS ${source} ${folder}.cmake ${script} ${program} ${generated_headers} ${object_depends}
    DEPFILE ${folder}.d
    COMMENT "Rewriting loops in ${shown}"
    VERBATIM)

  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES
                   OBJECT_DEPENDS SKIP_PRECOMPILE_HEADERS SKIP_UNITY_BUILD_INCLUSION)
    get_property(value SOURCE ${source} PROPERTY ${property})
    set_property(SOURCE ${copy} PROPERTY ${property} "${value}")
  endforeach()
  if(language STREQUAL "CXX" AND source MATCHES "\\.c$")
    set_property(SOURCE ${copy} PROPERTY LANGUAGE CXX)
  endif()
  # For `#include MACRO`, which RenestRewrite.cmake cannot see.
  cmake_path(GET source PARENT_PATH source_folder)
  set_property(SOURCE ${copy} APPEND PROPERTY COMPILE_OPTIONS -idirafter${source_folder})
  set(${result} ${copy} PARENT_SCOPE)
endfunction()
