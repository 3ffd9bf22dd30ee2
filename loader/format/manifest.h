/* META-INF/MANIFEST.MF, read as java.util.jar.Manifest reads it. */
#ifndef CLD_FORMAT_MANIFEST_H
#define CLD_FORMAT_MANIFEST_H

#include <stdbool.h>

#include "loader/base/buffer.h"
#include "loader/base/error.h"

#define CLD_MANIFEST_NAME "META-INF/MANIFEST.MF"
/* Those that only java -jar honours. */
#define CLD_START_HEADERS                                                                          \
    "Add-Opens", "Add-Exports", "Enable-Native-Access", "Launcher-Agent-Class",                    \
        "SplashScreen-Image", "JavaFX-Application-Class"
#define CLD_BOOT_LAUNCHER_PACKAGE "org.springframework.boot.loader."

/* The main section's headers that matter here. Text is owned, and NULL when absent. */
typedef struct {
    char *class_path;
    char *main_class;
    char *start_class; /* See cld_jar_main_class. */
    char *premain_class;
    char *launcher_agent_class;
    char *boot_class_path;
    char *splash_image;
    char *module_name; /* Automatic-Module-Name. */
    char *add_exports;
    char *add_opens;
    bool has_start_headers; /* Any of CLD_START_HEADERS. */
    bool multi_release;
    bool lost_last_line; /* There is no final newline, so a JVM drops the last header. */
} cld_manifest;

/* CLD_CORRUPT for a manifest that would make a JVM drop the jar or refuse its classes. */
cld_status cld_manifest_parse(cld_manifest *out, const char *text, size_t size, cld_error *err);
void cld_manifest_clear(cld_manifest *manifest);

/*
 * Appends the main section's headers as they are written, but for those in `excepted`, which ends
 * in NULL. Returns the offset of what follows that section. The text must have parsed.
 */
size_t cld_manifest_copy_main(cld_buffer *out, const char *text, size_t size,
                              const char *const *excepted);

/* Appends one header, wrapped at the format's 72 bytes. */
void cld_manifest_write_header(cld_buffer *out, const char *name, const char *value);

#endif
