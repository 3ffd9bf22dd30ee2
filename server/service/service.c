#include "server/service/service.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "loader/base/memory.h"
#include "server/namespace/sync.h"
#include "server/replica/bucket_origin.h"
#include "server/runtime/installed_jdk.h"
#include "server/runtime/janitor.h"

enum {
    READER_THREADS = 4,
    WORKER_THREADS = 4,
    FETCHER_THREADS = 8,
};

static cld_status restore_namespaces(struct service *service, cld_error *err)
{
    cld_list names = {0};
    cld_status status = cld_folder_list(&names, service->folder, err);
    for (size_t i = 0; status == CLD_OK && i < names.count; i++) {
        struct namespace *ns;
        status = catalog_enter(&ns, service->catalog, names.items[i], err);
        if (status == CLD_OK)
            status = sync_restore(ns, err);
        if (status == CLD_CORRUPT && service->s3)
            cld_fail_in(err, "the copy of the bucket is damaged, so start on an empty data folder");
    }
    cld_list_clear(&names);
    return status;
}

cld_status service_open(struct service *service, const struct settings *settings, cld_error *err)
{
    service->started = time(NULL);
    access_init(&service->access);
    pthread_mutex_init(&service->certificate.lock, NULL);
    pthread_mutex_init(&service->lock, NULL);
    pthread_rwlock_init(&service->access_log_lock, NULL);
    service->jdk_home = installed_jdk_home();
    service->address = settings->listen;
    service->uses_tls = settings->tls_cert != NULL;
    CLD_TRY(settings->data
                ? cld_folder_open(&service->folder, settings->data, settings->cache_size, err)
                : temporary_folder_open(&service->folder, &service->janitor, settings->cache_size,
                                        err));
    if (settings->store)
        CLD_TRY(s3_open(&service->s3, settings->store, err));
    CLD_TRY(cld_folder_claim(service->folder, service->s3 ? s3_name(service->s3) : NULL, err));
    service->origin_maker = (struct origin_maker){bucket_origin_new, service->s3};
    service->catalog = catalog_new(service->folder, service->s3 ? &service->origin_maker : NULL);
    CLD_TRY(restore_namespaces(service, err));
    return service->s3 ? follower_start(&service->follower, service->catalog, service->s3, err)
                       : CLD_OK;
}

static cld_status reopen_access_log(struct service *service, const char *path, cld_error *err)
{
    int fd = 0;
    if (path)
        fd = strcmp(path, "-") == 0 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO)
                                    : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
    if (fd < 0)
        return cld_fail_errno(err, "cannot open the access log %s", path);
    pthread_rwlock_wrlock(&service->access_log_lock);
    int previous = atomic_exchange(&service->access_log_fd, fd);
    pthread_rwlock_unlock(&service->access_log_lock);
    if (previous > 0)
        close(previous);
    return CLD_OK;
}

cld_status service_apply(struct service *service, const struct settings *settings, cld_error *err)
{
    service->retention_days = settings->retention_days;
    service->gc_interval = settings->gc_interval;
    service->timeout = settings->timeout;
    service->watches = settings->watch;
    cld_status status = reopen_access_log(service, settings->access_log, err);
    if (service->uses_tls && settings->tls_cert)
        CLD_TRY(
            certificate_load(&service->certificate, settings->tls_cert, settings->tls_key, err));
    return status;
}

void service_set_config_error(struct service *service, const char *error)
{
    pthread_mutex_lock(&service->lock);
    free(service->config_error);
    service->config_error = cld_copy_text(error);
    pthread_mutex_unlock(&service->lock);
}

char *service_config_error(struct service *service)
{
    pthread_mutex_lock(&service->lock);
    char *error = cld_copy_text(service->config_error);
    pthread_mutex_unlock(&service->lock);
    return error;
}

bool service_is_writable(const struct service *service)
{
    return service->folder->durable || service->s3;
}

void service_start(struct service *service)
{
    service->readers = jobs_start("reader", READER_THREADS);
    service->workers = jobs_start("worker", WORKER_THREADS);
    service->reporter = jobs_start("reporter", 1);
    service->watcher = jobs_start("watcher", 1);
    if (service->s3)
        service->fetchers = jobs_start("fetcher", FETCHER_THREADS);
}

void service_close(struct service *service)
{
    jobs_stop(service->readers);
    jobs_stop(service->workers);
    jobs_stop(service->reporter);
    jobs_stop(service->watcher);
    jobs_stop(service->fetchers);
    follower_stop(service->follower);
    free(service->jdk_home);
    catalog_free(service->catalog);
    s3_close(service->s3);
    cld_folder_close(service->folder);
    janitor_wait(service->janitor);
    rules_clear(&service->access.rules);
    certificate_release(&service->certificate.current);
    if (service->access_log_fd > 0)
        close(service->access_log_fd);
    free(service->config_error);
    *service = (struct service){0};
}
