/*
 * Three JVMs run in turn: the application, which records what it loads; one that makes the archive
 * from that record and runs no code of the application; and one that only proves the archive.
 */
#include "client/train/training.h"

#include "client/train/class_list.h"
#include "client/train/classes.h"
#include "client/train/jvm.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

enum {
    LAST_JAVA_THAT_ALLOWS_A_SECURITY_MANAGER = 17, /* Later it takes an option, which is seen. */
    FIRST_JAVA_THAT_ARCHIVES_PATHS_WITH_SPACES = 21,
    FIRST_JAVA_THAT_SHOWS_AGENTS_VERSIONED_CLASSES = 25,
};

/* What the archive is made from. */
enum recipe {
    FROM_AOT_RECORD,
    FROM_JVM_LIST, /* Which also has lambdas, and the classes of other loaders. */
    FROM_NAMES,
};

struct work {
    const struct training *training;
    struct classes *classes;
    char *record; /* The file that `recipe` means. */
    char *loaded; /* A JVM's log of the classes that it loads. */
    char *log;
    enum recipe recipe;
    cld_list names; /* Of the classes that are to be archived; sorted. */
};

static bool is_variable(const char *setting, const char *name)
{
    return cld_starts_with(setting, name) && setting[strlen(name)] == '=';
}

/* The token may publish, so no JVM gets it. */
static cld_list environment_for(const struct training *training, bool with_options)
{
    cld_list environment = {0};
    for (char *const *setting = training->environment; *setting; setting++) {
        bool is_dropped = is_variable(*setting, "CLASSD_TOKEN");
        for (const char *const *name = java_option_variables; *name && !with_options; name++)
            is_dropped |= is_variable(*setting, *name);
        if (!is_dropped)
            cld_list_add(&environment, *setting);
    }
    return environment;
}

/* Clears `own_options`. */
static cld_status run_java(const struct training *training, cld_list *own_options,
                           bool with_start_options, struct jvm_run run, cld_error *err)
{
    cld_list command = {0}, environment = environment_for(training, with_start_options);
    cld_list_add(&command, training->java);
    if (with_start_options)
        cld_list_add_all(&command, &training->start->options);
    cld_list_add_all(&command, own_options);
    cld_list_add_all(&command, &training->start->program);
    if (!run.log)
        cld_list_add_all(&command, training->arguments);
    run.command = &command;
    run.environment = &environment;
    cld_status status = jvm_run(run, err);
    cld_list_clear(&environment);
    cld_list_clear(&command);
    cld_list_clear(own_options);
    return status;
}

static void add_loading_log(cld_list *options, const char *path)
{
    cld_list_adopt(options, cld_format("-Xlog:class+load:file=\"%s\":none:filecount=0", path));
}

static cld_status run_application(struct work *work, cld_error *err)
{
    const struct training *training = work->training;
    bool is_aot = training->start->fit.names[ARCHIVE_AOT] != NULL;
    work->recipe = is_aot ? FROM_AOT_RECORD : FROM_JVM_LIST;
    cld_list options = {0};
    if (is_aot) {
        archive_add_portability_options(&options, ARCHIVE_AOT);
        cld_list_add(&options, "-XX:AOTMode=record");
        cld_list_adopt(&options, cld_format("-XX:AOTConfiguration=%s", work->record));
        add_loading_log(&options, work->loaded);
        cld_list_add(&options, "-XX:+DisplayVMOutputToStderr"); /* It announces the record. */
        archive_add_silencing_option(&options, &training->start->fit);
    } else {
        cld_list_adopt(&options, cld_format("-XX:DumpLoadedClassList=%s", work->record));
    }
    struct jvm_run run = {.limit_ms = training->limit_ms};
    if (run_java(training, &options, true, run, err) != CLD_OK)
        return cld_fail_in(err, "the application's run failed, so no archive is made");
    return class_list_read(&work->names, is_aot ? work->loaded : work->record, err);
}

static void take_startup_list(struct work *work)
{
    const cld_list *list = work->training->startup_list;
    cld_list listed = {0};
    for (size_t i = 0; i < list->count; i++)
        if (cld_ends_with(list->items[i], ".class"))
            cld_list_adopt(&listed, cld_must(strndup(list->items[i],
                                                     strlen(list->items[i]) - strlen(".class"))));
    cld_list_add_all(&work->names, &listed);
    classes_add_outside_references(&work->names, work->classes, &listed);
    cld_list_sort_unique(&work->names);
    cld_list_clear(&listed);
    work->recipe = FROM_NAMES;
}

/* Why a class of the application could behave in another way if it were archived, or NULL. */
static char *find_hazard(const struct work *work)
{
    const struct prepared *start = work->training->start;
    for (size_t i = 0; i < start->plan.file_count; i++)
        if (!fit_is_plain_path(start->plan.files[i].path))
            return cld_format("an archive would change the URL of %s", start->plan.files[i].path);

    /* Under one, the first archived class of each further jar fails to load. */
    if (start->fit.release > LAST_JAVA_THAT_ALLOWS_A_SECURITY_MANAGER)
        return NULL;
    /* A JDK loads these only to install one, or to ask one. */
    static const char *const signs[] = {"java/lang/System$CallersHolder", "java/lang/System$1",
                                        "java/lang/SecurityManager$1"};
    for (size_t i = 0; i < CLD_COUNT_OF(signs); i++)
        if (cld_sorted_list_contains(&work->names, signs[i]))
            return cld_copy_text("the run installed a security manager");
    const char *caller = classes_find_security_manager(work->classes, &work->names);
    return caller ? cld_format("%s can install a security manager", caller) : NULL;
}

/* Such a JVM does not match the "%20" of a class's source with its jar, and so reads the jar. */
static void warn_of_spaces(const struct training *training)
{
    const struct prepared *start = training->start;
    if (start->fit.release >= FIRST_JAVA_THAT_ARCHIVES_PATHS_WITH_SPACES)
        return;
    const char *path = strchr(start->tree, ' ') ? start->tree : NULL;
    for (size_t i = 0; !path && i < start->plan.file_count; i++)
        path = strchr(start->plan.files[i].path, ' ') ? start->plan.files[i].path : NULL;
    if (path)
        training->reporter->warn(
            "Java %u may start no faster from a jar whose path has a space, as in %s",
            start->fit.release, path);
}

/* Takes over `hazard`. */
static void keep_to_the_jdk(struct work *work, char *hazard)
{
    work->training->reporter->warn("%s, so the archive has only the JDK's classes", hazard);
    free(hazard);
    cld_list kept = {0};
    for (size_t i = 0; i < work->names.count; i++)
        if (!classes_have(work->classes, work->names.items[i]))
            cld_list_add(&kept, work->names.items[i]);
    cld_list_clear(&work->names);
    work->names = kept;
    work->recipe = FROM_NAMES;
}

static void avoid_hazards(struct work *work)
{
    const struct reporter *reporter = work->training->reporter;
    /* An AOT cache loads all of its classes at once, before such an agent could see them come. */
    if (work->recipe == FROM_AOT_RECORD &&
        cld_sorted_list_contains(&work->names, "sun/instrument/InstrumentationImpl")) {
        reporter->warn("the application starts an agent, so it gets class-data sharing and no AOT "
                       "cache");
        work->recipe = FROM_NAMES;
    }
    char *hazard = find_hazard(work);
    if (hazard)
        keep_to_the_jdk(work, hazard);
}

/* A JVM says much that is beside the point, such as the name of each class in the archive. */
static bool is_complaint(const char *line)
{
    static const char *const signs[] = {"[error]", "Error:",  "rror occurred", "mismatch",
                                        "Unable ", "Cannot ", "Unrecognized"};
    for (size_t i = 0; i < CLD_COUNT_OF(signs); i++)
        if (strstr(line, signs[i]))
            return !strstr(line, "Preload Warning");
    return false;
}

static cld_status fail_with_complaints(const struct work *work, const char *what, cld_error *err)
{
    cld_fail_in(err, "%s", what);
    cld_bytes *text = NULL;
    cld_file_read(&text, work->log, MAX_JVM_RECORD_BYTES, &(cld_error){0});
    for (char *rest = text ? text->data : NULL, *line; (line = strsep(&rest, "\n"));)
        if (is_complaint(line))
            cld_fail(err, err->status, "%s; %.300s", err->message, line);
    cld_bytes_release(&text);
    return cld_failed(err->status);
}

/* The start's other options may open ports and files, or hold secrets, so they stay out. */
static cld_status dump(const struct work *work, const struct archive *archive, cld_error *err)
{
    const struct prepared *start = work->training->start;
    cld_list options = {0};
    cld_list_add(&options, "-XX:+UnlockExperimentalVMOptions");
    cld_list_add_all(&options, &start->fit.shaping_options);
    /* Before Java 19 no other collector archives objects, and a small machine would choose one. */
    if (!cld_list_contains(&options, "-XX:+UseZGC"))
        cld_list_add(&options, "-XX:+UseG1GC");

    static const char *const recipes[][2] = {
        [FROM_AOT_RECORD] = {"-XX:AOTMode=create", "AOTConfiguration"},
        [FROM_JVM_LIST] = {"-Xshare:dump", "SharedClassListFile"},
        [FROM_NAMES] = {"-Xshare:dump", "ExtraSharedClassListFile"},
    };
    cld_list_add(&options, recipes[work->recipe][0]);
    cld_list_adopt(&options, cld_format("-XX:%s=%s", recipes[work->recipe][1], work->record));
    archive_add_options(&options, archive);
    add_loading_log(&options, work->loaded);
    if (run_java(work->training, &options, false, (struct jvm_run){.log = work->log}, err) !=
        CLD_OK)
        return fail_with_complaints(work, "the JVM could not make the archive", err);
    return CLD_OK;
}

static cld_status dump_without(const struct work *work, const cld_list *unwanted,
                               const struct archive *archive, cld_error *err)
{
    if (work->recipe == FROM_NAMES)
        CLD_TRY(class_list_write(work->record, &work->names, err));
    CLD_TRY(class_list_prune(work->record, unwanted, err));
    return dump(work, archive, err);
}

/*
 * To show an archived class to an agent, even one attached later, the JVM looks its file up again.
 * It crashes if there is none, as for a class that it generated. An older one also knows nothing of
 * META-INF/versions then, so it crashes for those classes too, or shows the wrong version.
 */
static cld_status dump_for_agents(struct work *work, const struct archive *archive, cld_error *err)
{
    unsigned release = work->training->start->fit.release;
    cld_list versioned = {0}, dumped = {0};
    if (release < FIRST_JAVA_THAT_SHOWS_AGENTS_VERSIONED_CLASSES)
        classes_add_versioned(&versioned, work->classes, release);
    cld_status status = dump_without(work, &versioned, archive, err);
    if (status == CLD_OK)
        status = class_list_read(&dumped, work->loaded, err);

    /* The JVM adds the supertypes of what is listed, and what it needs to verify that. */
    const char *needed = NULL;
    for (size_t i = 0; !needed && i < versioned.count; i++)
        needed = cld_sorted_list_contains(&dumped, versioned.items[i]) ? versioned.items[i] : NULL;
    if (needed) {
        keep_to_the_jdk(work, cld_format("other classes need %s, which Java %u cannot safely "
                                         "archive from a multi-release jar",
                                         needed, release));
        status = dump_without(work, &versioned, archive, err);
    }
    cld_list_clear(&dumped);
    cld_list_clear(&versioned);
    return status;
}

/* With these a JVM exits as soon as it has mapped the archive, and fails if it will not. */
static cld_status prove(const struct work *work, const struct archive *archive, cld_error *err)
{
    cld_list options = {0};
    archive_add_options(&options, archive);
    cld_list_add(&options, archive->kind == ARCHIVE_AOT ? "-XX:AOTMode=on" : "-Xshare:on");
    cld_list_add(&options, "-XX:+PrintSharedArchiveAndExit");
    if (run_java(work->training, &options, true, (struct jvm_run){.log = work->log}, err) != CLD_OK)
        return fail_with_complaints(work, "the JVM refuses its own archive with these options",
                                    err);
    return CLD_OK;
}

static cld_status make(struct archive *out, struct work *work, cld_error *err)
{
    const struct training *training = work->training;
    const struct prepared *start = training->start;
    CLD_TRY(archive_date_jars(start->tree, &start->plan, err));
    CLD_TRY(classes_open(&work->classes, start->tree, &start->plan, training->work->cache, err));
    if (training->startup_list)
        take_startup_list(work);
    else
        CLD_TRY(run_application(work, err));
    warn_of_spaces(training);
    avoid_hazards(work);

    out->kind = work->recipe == FROM_AOT_RECORD ? ARCHIVE_AOT : ARCHIVE_CDS;
    out->path = cld_path_join(training->work->path, start->fit.names[out->kind]);
    training->reporter->note("making the archive, of %zu classes", work->names.count);
    CLD_TRY(out->kind == ARCHIVE_AOT ? dump(work, out, err) : dump_for_agents(work, out, err));
    return prove(work, out, err);
}

cld_status training_make_archive(struct archive *out, const struct training *training,
                                 cld_error *err)
{
    struct work work = {.training = training,
                        .record = cld_path_join(training->work->path, "record"),
                        .loaded = cld_path_join(training->work->path, "loaded"),
                        .log = cld_path_join(training->work->path, "log")};
    cld_status status = make(out, &work, err);
    if (status != CLD_OK)
        archive_clear(out);
    cld_list_clear(&work.names);
    classes_close(work.classes);
    free(work.log);
    free(work.loaded);
    free(work.record);
    return status;
}
