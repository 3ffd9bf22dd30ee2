/*
 * The classes of a snapshot as a JVM would load them: each is read once, when first asked for, and
 * its references resolve from the loader that defines it. For one thread.
 */
#ifndef CLD_CHECK_CLASS_TABLE_H
#define CLD_CHECK_CLASS_TABLE_H

#include "loader/check/outline.h"
#include "loader/check/platform.h"
#include "loader/model/module_graph.h"
#include "loader/model/resolve.h"

typedef enum {
    CLD_UNREACHED,
    CLD_GUARDED, /* Only from inside a try block that expects a LinkageError, or behind a probe. */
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

typedef struct cld_instance {
    cld_class *type;
    struct cld_instance *next;
} cld_instance;

/* What has been worked out about a member, so that it is done once. */
typedef struct {
    uint8_t is_being_traced : 1, is_traced : 1, is_affected : 1, is_settled : 1; /* By probes.c. */
    uint8_t value : 4;                                     /* A field's, once it is settled. */
    uint8_t is_running : 1, is_given_answer : 1;           /* By probe_run.c and probe_calls.c. */
    uint8_t is_searched_for_loads : 1, loads_argument : 1; /* By service_loads.c. */
} cld_member_notes;

/* All of it lies in the table's arena. */
struct cld_class {
    const char *name;         /* As it was asked for, with slashes. */
    const cld_source *source; /* NULL for a class of the installed JDK. */
    const cld_loader *loader; /* Likewise. It defines the class, and need not be the source's. */
    const char *origin;       /* What messages call its jar or module. */
    const char *fault;        /* Why it is malformed. */
    cld_outline file;

    cld_class *super;       /* NULL also when it is missing. */
    cld_class **supertypes; /* Itself, its superclasses upwards, and then every interface. */
    uint32_t supertype_count;
    uint32_t mark;
    cld_condition condition;
    bool is_jdk;
    bool is_defined;  /* Its file has been read. */
    bool is_complete; /* It and all its supertypes are there and sound. */
    bool is_circular;
    bool is_linking;

    /* Set by reach.c; each byte is a cld_reach. */
    uint8_t loaded, verified, initialized, instantiated;
    uint8_t invoked; /* By an invokeinterface that names it. */
    uint8_t asked_as_service;
    uint8_t *runs, *is_called; /* By member. */
    cld_member_notes *notes;   /* Likewise. */
    cld_instance *instances;   /* The instantiated classes that are of this type. */
};

typedef struct {
    const cld_snapshot *snapshot;
    cld_platform *platform; /* Only when the snapshot has no JDK of its own. */
    bool has_jdk;           /* Of either kind. */
    unsigned java;          /* The version to check for; 0 if unknown. */
    unsigned jdk_java;
    cld_module *jdk_modules; /* After cld_class_table_read_modules. Java 8 has none. */
    size_t jdk_module_count;
    cld_arena arena; /* Once it is full, no further class is found, and the results are void. */

    /* The rest is private. */
    struct cld_class_slot *by_place;
    struct cld_recent_find *recent;
    cld_class *stand_ins[2];
    cld_class **listed; /* Room for one list of supertypes, until its length is known. */
    bool has_read_modules;
    json_t **packages;            /* By loader, and last the installed JDK's. */
    json_t *jdk_module_positions; /* By name. */
    uint32_t marks;
    unsigned depth;
} cld_class_table;

/*
 * `jdk_home` may be NULL. `java` may be 0, for the JDK's version. The caller closes it in any case.
 */
cld_status cld_class_table_open(cld_class_table *table, const cld_snapshot *snapshot,
                                const char *jdk_home, unsigned java, size_t max_bytes,
                                cld_error *err);
void cld_class_table_close(cld_class_table *table);

/* What `loader` finds under a name like com/acme/Cart; or NULL. A NULL loader is the installed
 * JDK's. */
cld_class *cld_class_table_find(cld_class_table *table, const cld_loader *loader, const char *name);

/*
 * Reads these copies, one for each name, on several threads, so that they are there when asked for.
 */
void cld_class_table_read_ahead(cld_class_table *table, const cld_copy *copies,
                                const cld_list *names);

/* The class in a copy, whether or not it wins. */
cld_class *cld_class_table_class_in(cld_class_table *table, const cld_copy *copy, const char *name);

/* As cld_class_table_find, from the class's loader, for a text of the arena. It is faster. */
cld_class *cld_class_table_target(cld_class_table *table, const cld_class *from, const char *name);

/* Reads the class's file again. The caller clears and releases both, also after a failure. */
cld_status cld_class_table_read(cld_class_file *file, cld_bytes **bytes,
                                const cld_class_table *table, const cld_class *type,
                                cld_error *err);

bool cld_is_subtype(const cld_class *type, const cld_class *supertype);
bool cld_is_interface(const cld_class *type);

/* packages.c */

/* Whether the loader can see any class in the package of the class `name`. */
bool cld_class_table_has_package(cld_class_table *table, const cld_loader *loader,
                                 const char *name);

/* The JDK's, unless they have been read. */
void cld_class_table_read_modules(cld_class_table *table);

/* NULL for a class of the class path, and of a JDK without modules. */
const cld_module *cld_class_table_module_of(const cld_class_table *table, const cld_class *type);

bool cld_in_same_runtime_package(const cld_class *a, const cld_class *b);

#endif
