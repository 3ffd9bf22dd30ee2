# These run only under "ctest -C deploy", with the package in CLASSD_DEB. Debian's Python sees python3-yaml.
function(add_deploy_test name)
  add_test(NAME deploy.${name} CONFIGURATIONS deploy COMMAND /usr/bin/python3 -B -m unittest -v ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(deploy.${name} PROPERTIES LABELS deploy TIMEOUT 1800 ENVIRONMENT "${environment}")
endfunction()

# One process builds the images once, for all that need them.
set(image_tests test_image.py test_portable.py test_compose.py test_kubernetes.py)
add_deploy_test(images ${image_tests})

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
list(REMOVE_ITEM files ${image_tests})
foreach(file ${files})
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${file})
  add_deploy_test(${name} ${file})
endforeach()
