# The .deb, which the target "package" builds. It holds what "cmake --install" gives, and what stage.cmake adds.
set(CLASSD_MAINTAINER ${PROJECT_NAME} CACHE STRING "The .deb's maintainer, as in: Name <address>")

set(debian ${PROJECT_SOURCE_DIR}/packaging/debian)
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${debian}/stage.cmake)
set(CPACK_PACKAGE_CONTACT ${CLASSD_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "HTTP server for Java class paths")
set(CPACK_PACKAGE_DESCRIPTION
    "classd holds hierarchies of class loaders, resolves each request by the JVM's
own rules, and serves the bytes to any stock URLClassLoader. It has a console
for browsers, and a launcher that caches and checks what it downloads.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION httpd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: what the maintainer scripts run, and the kill that the unit reloads with.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, init-system-helpers (>= 1.52), procps")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "default-jre-headless | java8-runtime-headless")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
