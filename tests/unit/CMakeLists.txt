# What the fuzz targets use too, and so free of cmocka.
add_library(test_support STATIC support/constant_pool.c support/dice.c support/process.c
                                support/zip_builder.c)
target_link_libraries(test_support PUBLIC server)

if(CLASSD_FUZZ)
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka>=1.1.5)
add_library(test_fixture STATIC support/fixture.c support/records.c)
target_link_libraries(test_fixture PUBLIC test_support PkgConfig::CMOCKA)

# test_NAME.c is the program test_NAME and the test unit.NAME.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB files CONFIGURE_DEPENDS test_*.c)
foreach(file ${files})
  get_filename_component(program ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "unit." label ${program})
  add_executable(${program} ${file})
  target_link_libraries(${program} PRIVATE test_fixture)
  add_test(NAME ${label} COMMAND ${program})
  set_tests_properties(${label} PROPERTIES TIMEOUT 120)
endforeach()
target_compile_definitions(test_flat_order
  PRIVATE FLAT_ORDER_CASES="${CMAKE_CURRENT_SOURCE_DIR}/flat_order_cases.json")
