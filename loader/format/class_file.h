/* A class file, read as far as linking needs (JVM specification, chapter 4). */
#ifndef CLD_FORMAT_CLASS_FILE_H
#define CLD_FORMAT_CLASS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "loader/base/error.h"
#include "loader/format/bytecode.h"

/* A class file's major version is its Java version plus this. */
#define CLD_MAJOR_OFFSET 44
#define CLD_NEWEST_KNOWN_JAVA 25

enum {
    CLD_ACC_PUBLIC = 0x1,
    CLD_ACC_PRIVATE = 0x2,
    CLD_ACC_PROTECTED = 0x4,
    CLD_ACC_STATIC = 0x8,
    CLD_ACC_FINAL = 0x10,
    CLD_ACC_VARARGS = 0x80,
    CLD_ACC_NATIVE = 0x100,
    CLD_ACC_INTERFACE = 0x200,
    CLD_ACC_ABSTRACT = 0x400,
    CLD_ACC_SYNTHETIC = 0x1000,
    CLD_ACC_ANNOTATION = 0x2000,
    CLD_ACC_ENUM = 0x4000,
    CLD_ACC_MODULE = 0x8000,
};

typedef enum {
    CLD_TAG_UTF8 = 1,
    CLD_TAG_INTEGER = 3,
    CLD_TAG_FLOAT,
    CLD_TAG_LONG,
    CLD_TAG_DOUBLE,
    CLD_TAG_CLASS,
    CLD_TAG_STRING,
    CLD_TAG_FIELD,
    CLD_TAG_METHOD,
    CLD_TAG_INTERFACE_METHOD,
    CLD_TAG_NAME_AND_TYPE,
    CLD_TAG_METHOD_HANDLE = 15,
    CLD_TAG_METHOD_TYPE,
    CLD_TAG_DYNAMIC,
    CLD_TAG_INVOKE_DYNAMIC,
    CLD_TAG_MODULE,
    CLD_TAG_PACKAGE,
} cld_tag;

typedef struct {
    uint8_t tag; /* 0 for a slot that holds nothing. */
    union {
        uint32_t text; /* An offset into `storage`. */
        struct {
            uint16_t first, second;
        };
    };
} cld_constant;

/* What code does with a constant. The first nine are numbered as method handles' kinds are. */
typedef enum {
    CLD_USE_GET_FIELD = 1,
    CLD_USE_GET_STATIC,
    CLD_USE_PUT_FIELD,
    CLD_USE_PUT_STATIC,
    CLD_USE_VIRTUAL,
    CLD_USE_STATIC,
    CLD_USE_SPECIAL,
    CLD_USE_CONSTRUCTOR_HANDLE, /* Becomes NEW and SPECIAL. */
    CLD_USE_INTERFACE,
    CLD_USE_NEW, /* From here to CATCH, the constant is a class. */
    CLD_USE_CLASS,
    CLD_USE_LITERAL,
    CLD_USE_CATCH,
    CLD_USE_DESCRIPTOR, /* The constant is text, whose classes are all resolved. */
    CLD_USE_CALL_SITE,  /* The constant of an invokedynamic. */
    CLD_USE_BOOTSTRAP,  /* Not a constant, but a position among the bootstrap methods. */
    CLD_USE_NAME,       /* A string that looks like the name of a class, or of its file. */
} cld_use_kind;

/* The ways in which a use can fail, as bits. */
enum {
    CLD_NO_CLASS = 1,
    CLD_NO_METHOD = 2,
    CLD_NO_FIELD = 4,
    CLD_INCOMPATIBLE = 8, /* Any other IncompatibleClassChangeError. */
    CLD_UNSOUND = 16,     /* Any other LinkageError. */
    CLD_ANY_FAILURE = 31,
};

typedef struct {
    uint8_t kind;
    uint8_t caught; /* The failures that the try blocks around it expect. */
    uint16_t constant;
    uint16_t offset; /* Of its instruction; 0 if it has none. */
} cld_use;

typedef struct {
    const char *name;
    const char *descriptor;
    uint64_t access : 16, first_use : 24, use_count : 24; /* A check keeps millions. */
} cld_member;

/* Names have slashes. All text is borrowed from `storage`. */
typedef struct {
    uint16_t major, minor;
    uint16_t access;
    const char *name;
    const char *super; /* NULL for java/lang/Object and for a module. */
    const char **interfaces;
    size_t interface_count;
    const char *nest_host; /* NULL when the class is its own. */
    const char **nest_members;
    size_t nest_member_count;
    const char **permitted; /* A sealed class's subclasses. */
    size_t permitted_count;

    /* Fields, then methods, then each bootstrap method as if it were one more method. */
    cld_member *members;
    size_t field_count, method_count, member_count;
    cld_code *codes; /* By field and method; NULL if parsed without code. They borrow the input. */
    cld_use *uses;
    size_t use_count;

    cld_constant *constants;
    size_t constant_count;
    char *storage;
} cld_class_file;

typedef struct {
    const char *owner; /* "" for a call site. */
    const char *name;
    const char *descriptor;
    bool is_in_interface;
} cld_member_reference;

/*
 * CLD_CORRUPT if malformed. Every constant and use that a success leaves is well formed.
 * The version is set even on failure, if the file has one; `out` then holds nothing else.
 */
cld_status cld_class_file_parse(cld_class_file *out, const void *data, size_t size, bool with_code,
                                cld_error *err);
void cld_class_file_clear(cld_class_file *file);

/* The text of a Utf8 constant, or of a class, package or string constant. */
const char *cld_constant_text(const cld_class_file *file, size_t constant);
cld_member_reference cld_constant_member(const cld_class_file *file, size_t constant);

/* Like com.acme.Cart or com/acme/Cart.class. */
bool cld_looks_like_class_name(const char *text);

#endif
