find_package(Clang 22.1 CONFIG REQUIRED HINTS /usr/lib/llvm-22)
find_package(CLI11 CONFIG REQUIRED)

add_library(clang_libraries INTERFACE)
target_include_directories(clang_libraries SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(clang_libraries INTERFACE clang-cpp LLVM ${CMAKE_DL_LIBS})

# libLLVM exports Polly's copy of isl, which would silently win over a shared libisl.
find_library(ISL_ARCHIVE libisl.a REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
add_library(isl INTERFACE)
target_link_libraries(isl INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${ISL_ARCHIVE}>" ${GMP_LIBRARY})
target_link_options(isl INTERFACE LINKER:--exclude-libs,libisl.a)
