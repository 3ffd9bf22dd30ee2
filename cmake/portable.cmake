# The target "portable" makes the folder of that name: classd for any Linux, whatever its C library.
add_executable(starter EXCLUDE_FROM_ALL packaging/portable/starter.c)
target_include_directories(starter PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(starter PROPERTIES LINK_OPTIONS "-static-pie;LINKER:-z,relro,-z,now")
add_custom_target(portable
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/portable/assemble.sh ${PROJECT_BINARY_DIR}/portable
          $<TARGET_FILE:starter> $<TARGET_FILE:classd>
  DEPENDS starter classd
  VERBATIM)
