#include "cli/key_flags.h"
#include "cli/process.h"
#include "cli/start_flags.h"
#include "client/start/java.h"
#include "client/train/exchange.h"
#include "client/train/training.h"
#include "loader/base/text.h"

struct train_flags {
    struct start_flags start;
    struct key_flags keys;
    struct signer signer; /* Read from `keys`. */
    const char *seconds;
    uint64_t limit_ms;
    bool is_from_list;
    bool removes;
};

static cld_status read_own_flags(struct train_flags *flags, cld_error *err)
{
    struct start_settings *settings = &flags->start.settings;
    settings->purpose = TO_TRAIN;
    settings->archive_use = ARCHIVE_NEVER;
    settings->is_fresh = true;
    if (flags->is_from_list && flags->removes)
        return cld_fail(err, CLD_INVALID, "--from-list makes an archive, and --remove none");
    if ((flags->is_from_list || flags->removes) && (flags->seconds || flags->start.arguments.count))
        return cld_fail(err, CLD_INVALID, "with %s nothing runs, so it takes no --for and no ARG",
                        flags->removes ? "--remove" : "--from-list");
    CLD_TRY(key_flags_read(&flags->signer, &flags->keys, err));
    /* The archive is made of the snapshot's code, so signing one would vouch for the other. */
    if (flags->signer.key)
        cld_keyring_add(&settings->trusted, flags->signer.key);
    return flags->seconds ? read_seconds(&flags->limit_ms, "--for", flags->seconds, err) : CLD_OK;
}

static cld_status make_and_attach(struct training *training, struct remote *remote,
                                  const struct train_flags *flags, cld_error *err)
{
    const cld_digest *id = &training->start->version.id;
    cld_list names = {0};
    struct archive archive = {0};
    uint64_t size = 0;
    cld_status status = CLD_OK;
    if (flags->is_from_list) {
        training->startup_list = &names;
        status = exchange_fetch_startup_lists(&names, remote, training->start, training->work, err);
    }
    if (status == CLD_OK)
        status = training_make_archive(&archive, training, err);
    if (status == CLD_OK)
        status = exchange_attach(&size, remote, id, archive.path, flags->signer.key, training->work,
                                 err);
    char *cache = realpath(training->start->cache_folder, NULL);
    if (status == CLD_OK)
        training->reporter->warn("attached %s (%.1f MB) to snapshot %.12s; it fits starts with "
                                 "this JDK and --cache %s",
                                 cld_last_segment(archive.path), (double)size / 1e6, id->hex,
                                 cache ? cache : training->start->cache_folder);
    free(cache);
    training->startup_list = NULL;
    archive_clear(&archive);
    cld_list_clear(&names);
    return status;
}

static cld_status train_with(const char *java, struct start *start, struct remote *remote,
                             const struct train_flags *flags, cld_error *err)
{
    const struct prepared *prepared;
    CLD_TRY(start_prepare(&prepared, start, java, err));
    if (prepared->fit.obstacle)
        return cld_fail(err, CLD_CONFLICT, "no archive can be made: %s", prepared->fit.obstacle);
    CLD_TRY(exchange_check_room(prepared, err));
    cld_folder *work = NULL;
    CLD_TRY(cld_folder_open_temporary(&work, prepared->tree, CLD_MIB, err));
    struct training training = {.java = java,
                                .start = prepared,
                                .work = work,
                                .environment = process_given_environment(),
                                .reporter = &flags->start.settings.reporter,
                                .arguments = &flags->start.arguments,
                                .limit_ms = flags->limit_ms};
    cld_status status = make_and_attach(&training, remote, flags, err);
    cld_folder_close(work);
    return status;
}

static cld_status remove_archives(struct remote *remote, const struct reporter *reporter,
                                  cld_error *err)
{
    json_t *report = NULL;
    CLD_TRY(exchange_remove_archives(&report, remote, err));
    long long count = number_at(report, "removed");
    reporter->warn("removed %lld archive%s from snapshot %.12s", count, count == 1 ? "" : "s",
                   text_at(report, "snapshot"));
    json_decref(report);
    return CLD_OK;
}

static cld_status train(struct start *start, struct remote *remote, const struct train_flags *flags,
                        cld_error *err)
{
    CLD_TRY(remote_open_namespace(remote, flags->start.settings.url, err));
    CLD_TRY(exchange_check_token(remote, err));
    if (flags->removes)
        return remove_archives(remote, &flags->start.settings.reporter, err);
    CLD_TRY(exchange_check_key(remote, flags->signer.key, err));
    char *java = NULL;
    CLD_TRY(java_find(&java, flags->start.java, err));
    cld_status status = train_with(java, start, remote, flags, err);
    free(java);
    return status;
}

static int run_train(const struct command *command, int argc, char **argv)
{
    struct train_flags flags = {0};
    const struct command_option options[] = {
        START_FLAG_OPTIONS(flags.start),
        {"for", "SECONDS", "End the run with SIGTERM after so long, as a server needs",
         .value = &flags.seconds},
        {"from-list", NULL, "Run no code of the application, and go by its start-up list",
         .is_set = &flags.is_from_list},
        {"sign", "KEY", "Sign the archive with the private key in this file",
         .value = &flags.keys.sign},
        {"remove", NULL, "Make nothing, and remove all of the snapshot's archives",
         .is_set = &flags.removes},
        {0},
    };
    cld_error err;
    struct start *start = NULL;
    struct remote remote = {0};
    int status = EXIT_FINE;
    if (start_flags_read(&flags.start, command, options, argc, argv, &err) != CLD_OK ||
        read_own_flags(&flags, &err) != CLD_OK ||
        start_open(&start, &flags.start.settings, &err) != CLD_OK)
        status = command_wrong_use(command, "%s", err.message);
    else if (train(start, &remote, &flags, &err) != CLD_OK)
        status = command_failed(&err);
    remote_close(&remote);
    start_close(start);
    signer_clear(&flags.signer);
    start_flags_clear(&flags.start);
    return status;
}

const struct command train_command = {
    "train",
    "[OPTION]... URL [ARG]...",
    "Run an application once, and attach an archive that makes its starts faster.\n"
    "The archive fits one build of the JDK and one path of the cache, so give the\n"
    "--java, --cache and -J that classd run will have. CLASSD_TOKEN must be a token\n"
    "that may publish.",
    run_train,
};
