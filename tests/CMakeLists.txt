add_subdirectory(unit)
add_subdirectory(fuzz)

if(CLASSD_FUZZ)
  return()
endif()

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB scenarios CONFIGURE_DEPENDS scenario/test_*.py)
foreach(file ${scenarios})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "scenario." label ${name})
  add_test(NAME ${label} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/scenario)
  set_tests_properties(${label} PROPERTIES ENVIRONMENT CLASSD_BIN=$<TARGET_FILE:classd>)
endforeach()
