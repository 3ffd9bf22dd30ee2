# Packs CLASSES into OUTPUT in a fixed order and with a fixed date, so that builds are reproducible.
# The entries are stored: inflating them would add to every start.
file(GLOB_RECURSE entries RELATIVE ${CLASSES} ${CLASSES}/*)
execute_process(
  COMMAND ${JAR} --create --no-compress --date=2000-01-01T00:00:00Z --manifest ${MANIFEST}
          --file ${OUTPUT} ${entries}
  WORKING_DIRECTORY ${CLASSES}
  COMMAND_ERROR_IS_FATAL ANY)
