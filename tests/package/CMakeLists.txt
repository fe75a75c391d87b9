# These build the sources again, as a user would, outside the checkout.
function(add_package_test name)
  add_test(NAME package_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${name} ${CMAKE_CURRENT_BINARY_DIR}/work)
  set_tests_properties(package_${name} PROPERTIES LABELS package SKIP_RETURN_CODE 77 TIMEOUT 900
                                                  ${ARGN})
endfunction()

add_package_test(prepare FIXTURES_SETUP package COST 1000)
add_package_test(clean FIXTURES_CLEANUP package)
foreach(name headers symbols command pkg_config find_package fetch_content deb
             new_operator blocking cpp python)
  add_package_test(${name} FIXTURES_REQUIRED package)
endforeach()
