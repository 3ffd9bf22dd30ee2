add_subdirectory(unit)
add_subdirectory(fuzz)

if(CLASSD_FUZZ)
  return()
endif()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_python_tests folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    # These spend their time in JVMs, where a sanitizer in the server has nothing to see.
    if(CLASSD_SANITIZE AND name MATCHES "^test_launcher_")
      continue()
    endif()
    string(REGEX REPLACE "^test_" "${folder}." label ${name})
    add_test(NAME ${label} COMMAND Python3::Interpreter -B -m unittest -v ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    set_tests_properties(${label} PROPERTIES ENVIRONMENT CLASSD_BIN=$<TARGET_FILE:classd>)
  endforeach()
endfunction()

add_python_tests(scenario)
if(NOT CLASSD_SANITIZE)
  add_python_tests(browser)
endif()
