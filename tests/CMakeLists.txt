add_subdirectory(unit)
add_subdirectory(fuzz)

if(CLASSD_FUZZ)
  return()
endif()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# FOLDER/test_NAME.py is the test FOLDER.NAME, with the label FOLDER. It runs in the folder "top".
function(add_python_test top file)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME label)
  cmake_path(GET file STEM name)
  string(REGEX REPLACE "^test_(${label}_)?" "${label}." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${top})
  set_tests_properties(${name} PROPERTIES LABELS ${label}
                       ENVIRONMENT CLASSD_BIN=$<TARGET_FILE:classd>)
endfunction()

file(GLOB scenarios CONFIGURE_DEPENDS scenario/*/test_*.py)
file(GLOB browser_tests CONFIGURE_DEPENDS browser/test_*.py)
if(CLASSD_SANITIZE)
  # These spend their time in JVMs, where a sanitizer in the server has nothing to see.
  list(FILTER scenarios EXCLUDE REGEX "/test_launcher_[^/]*$")
  set(browser_tests "")
endif()
foreach(file ${scenarios})
  add_python_test(scenario ${file})
endforeach()
foreach(file ${browser_tests})
  add_python_test(browser ${file})
endforeach()
