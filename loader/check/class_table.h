/*
 * The classes of a snapshot as a JVM would load them: each is read once, when first asked for, and
 * its references resolve from the loader that defines it. For one thread.
 */
#ifndef CLD_CHECK_CLASS_TABLE_H
#define CLD_CHECK_CLASS_TABLE_H

#include "loader/check/platform.h"
#include "loader/format/class_file.h"
#include "loader/model/module_graph.h"
#include "loader/model/resolve.h"

typedef enum {
    CLD_UNREACHED,
    CLD_GUARDED, /* Only from inside a try block that expects a LinkageError. */
    CLD_REACHED,
} cld_reach;

typedef enum {
    CLD_SOUND,
    CLD_MALFORMED,
    CLD_MISNAMED,
    CLD_OPAQUE, /* Nothing is known of it: it is too new to read, or a JDK's when there is no JDK.
                 */
} cld_condition;

typedef struct cld_class cld_class;

struct cld_class {
    char *name;               /* As it was asked for, with slashes. */
    const cld_source *source; /* NULL for a class of the installed JDK. */
    const cld_loader *loader; /* Likewise. It defines the class, and need not be the source's. */
    const char *origin;       /* The name of its jar or module. */
    bool is_jdk;
    cld_condition condition;
    char *fault; /* Why it is malformed. */
    cld_class_file file;

    cld_class *super;       /* NULL also when it is missing. */
    cld_class **supertypes; /* Itself, its superclasses upwards, and then every interface. */
    size_t supertype_count;
    bool is_complete; /* It and all its supertypes are there and sound. */
    bool is_circular;
    bool is_linking;
    cld_class **targets; /* By constant, once resolved. */
    unsigned long mark;

    /* Set by reach.c; each byte is a cld_reach. */
    uint8_t loaded, initialized, instantiated, named_by_literal;
    uint8_t *runs, *is_called; /* By member. */
    cld_class **instances;     /* The instantiated classes that are of this type. */
    size_t instance_count;
};

typedef struct {
    const cld_snapshot *snapshot;
    cld_platform *platform; /* Only when the snapshot has no JDK of its own. */
    bool has_jdk;           /* Of either kind. */
    unsigned java;          /* The version to check for; 0 if unknown. */
    unsigned jdk_java;
    cld_module *jdk_modules; /* After cld_class_table_read_modules. Java 8 has none. */
    size_t jdk_module_count;

    /* The rest is private. */
    struct cld_class_slot *by_place;
    struct cld_recent_find *recent;
    cld_class *stand_ins[2];
    json_t **packages;            /* By loader, and last the installed JDK's. */
    json_t *jdk_module_positions; /* By name. */
    unsigned long marks;
    unsigned depth;
} cld_class_table;

/* `jdk_home` may be NULL. `java` may be 0, for the JDK's version. The caller closes it in any case.
 */
cld_status cld_class_table_open(cld_class_table *table, const cld_snapshot *snapshot,
                                const char *jdk_home, unsigned java, cld_error *err);
void cld_class_table_close(cld_class_table *table);

/* What `loader` finds under a name like com/acme/Cart; or NULL. A NULL loader is the installed
 * JDK's. */
cld_class *cld_class_table_find(cld_class_table *table, const cld_loader *loader, const char *name);

/* Reads these copies, one for each name, on several threads, so that they are there when asked for.
 */
void cld_class_table_read_ahead(cld_class_table *table, const cld_copy *copies,
                                const cld_list *names);

/* The class in a copy, whether or not it wins. */
cld_class *cld_class_table_class_in(cld_class_table *table, const cld_copy *copy, const char *name);

/* The class that a class constant names, or an array's element class; NULL if missing or primitive.
 */
cld_class *cld_class_table_target(cld_class_table *table, cld_class *from, uint16_t constant);

/* The class that a constant's text names, for the caller to free; NULL for a primitive array. */
char *cld_element_class(const char *name);

bool cld_is_subtype(const cld_class *type, const cld_class *supertype);
bool cld_is_interface(const cld_class *type);

/* packages.c */

/* Whether the loader can see any class in the package of the class `name`. */
bool cld_class_table_has_package(cld_class_table *table, const cld_loader *loader,
                                 const char *name);

void cld_class_table_read_modules(cld_class_table *table);

/* NULL for a class of the class path, and of a JDK without modules. */
const cld_module *cld_class_table_module_of(const cld_class_table *table, const cld_class *type);

bool cld_in_same_runtime_package(const cld_class *a, const cld_class *b);

#endif
