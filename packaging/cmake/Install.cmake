include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ksettle)
set(bash_dir ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Two sets, as only the static library needs the private dependencies' development files.
install(TARGETS ksettle EXPORT ksettle-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ksettle_static EXPORT ksettle-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ksettle-shared NAMESPACE ksettle:: DESTINATION ${package_dir})
install(EXPORT ksettle-static NAMESPACE ksettle:: DESTINATION ${package_dir})
install(DIRECTORY include/ TYPE INCLUDE)

configure_file(packaging/cmake/ksettle-config.cmake.in ksettle-config.cmake @ONLY)
write_basic_package_version_file(ksettle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ksettle-config.cmake
              ${PROJECT_BINARY_DIR}/ksettle-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file itself, so that the prefix can be chosen, or moved, after the build.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN KSETTLE_PUBLIC_MODULES ", " pc_requires)
string(REPLACE ">=" " >= " pc_requires "${pc_requires}")
# Not Requires.private, which would ask users of the shared library for these development files.
list(JOIN KSETTLE_PRIVATE_DEPS_LDFLAGS " " pc_private_libs)
configure_file(packaging/cmake/ksettle.pc.in ksettle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ksettle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Installs NAME in DESTINATION as a symbolic link to TARGET.
function(install_link name target destination)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links/${destination})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/links/${destination}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${destination}/${name} DESTINATION ${destination})
endfunction()

install(TARGETS ksettle_command)
install_link(kubectl-settle ksettle ${CMAKE_INSTALL_BINDIR})
install(PROGRAMS packaging/completions/kubectl_complete-settle TYPE BIN)
install(FILES docs/ksettle.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install_link(kubectl-settle.1 ksettle.1 ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completions/ksettle.bash DESTINATION ${bash_dir} RENAME ksettle)
install_link(kubectl-settle ksettle ${bash_dir})
install(FILES packaging/completions/_ksettle DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
# Under /usr, Debian's zsh looks only here.
install_link(_ksettle ../site-functions/_ksettle ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(DIRECTORY docs/ TYPE DOC PATTERN ksettle.1 EXCLUDE)

# The tools for authors of operators. Their files keep their places from the checkout, where the
# scripts look for them. A copy of the sources may leave them out.
set(tools_dir ${CMAKE_INSTALL_LIBEXECDIR}/ksettle)
file(RELATIVE_PATH bin_to_tools ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/ksettle)
if(EXISTS ${PROJECT_SOURCE_DIR}/scripts/new-operator AND EXISTS ${PROJECT_SOURCE_DIR}/examples)
  install(PROGRAMS scripts/new-operator DESTINATION ${tools_dir}/scripts)
  install(PROGRAMS scripts/lib/common.sh DESTINATION ${tools_dir}/scripts/lib)
  install(DIRECTORY examples/site-operator DESTINATION ${tools_dir}/examples PATTERN build* EXCLUDE)
  install_link(ksettle-new-operator ${bin_to_tools}/scripts/new-operator ${CMAKE_INSTALL_BINDIR})
endif()

option(KSETTLE_INSTALL_CLUSTER "Install ksettle-cluster, the throwaway control plane" ON)
if(KSETTLE_INSTALL_CLUSTER AND EXISTS ${PROJECT_SOURCE_DIR}/scripts/cluster AND
   EXISTS ${PROJECT_SOURCE_DIR}/tests/simulator)
  if(NOT TARGET node-simulator)
    add_subdirectory(tests/simulator)
  endif()
  install(TARGETS node-simulator DESTINATION ${tools_dir}/build/bin)
  install(FILES tests/simulator/README.md TYPE DOC RENAME simulator.md)
  install(PROGRAMS scripts/cluster DESTINATION ${tools_dir}/scripts)
  file(GLOB cluster_parts CONFIGURE_DEPENDS scripts/lib/*.sh)
  install(PROGRAMS ${cluster_parts} DESTINATION ${tools_dir}/scripts/lib)
  configure_file(packaging/cmake/ksettle-cluster.in ksettle-cluster @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/ksettle-cluster TYPE BIN)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ksettle maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The ksettle command and kubectl plugin, and libksettle with its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY "=")
# The plugin is loaded at run time, so no tool finds the need for it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libwebsockets-evlib-uv")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libuv1-dev, libjansson-dev, pkg-config, curl, openssl")
include(CPack)
