include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# renest finds Clang's own headers beside the library that it loads.
set_target_properties(renest PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS renest EXPORT RenestTargets)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# Installs what `renest --generate KIND` prints. It is made whenever renest is linked.
function(renest_install_generated kind name destination)
  set(file ${PROJECT_BINARY_DIR}/share/${name})
  add_custom_command(TARGET renest POST_BUILD
    COMMAND renest --generate ${kind} > ${file} BYPRODUCTS ${file} VERBATIM)
  install(FILES ${file} DESTINATION ${destination})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
renest_install_generated(man renest.1 ${CMAKE_INSTALL_MANDIR}/man1)
renest_install_generated(bash renest ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
renest_install_generated(zsh _renest ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
renest_install_generated(fish renest.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/Renest)
set(version_file ${PROJECT_BINARY_DIR}/share/RenestConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(EXPORT RenestTargets NAMESPACE Renest:: DESTINATION ${package_folder})
install(FILES cmake/RenestConfig.cmake cmake/RenestRewrite.cmake ${version_file}
  DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The renest developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "source-to-source loop optimizer for C and C++")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "renest writes a faster version of each loop nest into the source,\nwith the same results bit for bit.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps can miss libLLVM, which it finds through a link in llvm-dev. The rest are the
# headers that renest reads when it parses: Clang's own, and the standard libraries'.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${LLVM_VERSION_MAJOR}
  libclang-common-${LLVM_VERSION_MAJOR}-dev libc6-dev "libstdc++-12-dev | libstdc++-dev")
include(CPack)
