#include "client/train/class_list.h"

#include "client/cache/part.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

cld_status class_list_read(cld_list *out, const char *path, cld_error *err)
{
    cld_bytes *text = NULL;
    if (cld_file_read(&text, path, MAX_JVM_RECORD_BYTES, err) != CLD_OK)
        return cld_fail_in(err, "the JVM left no record of the run");
    for (char *rest = text->data, *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, " ")] = '\0';
        for (char *dot = line; (dot = strchr(dot, '.'));)
            *dot = '/';
        if (*line && !strchr("#@", *line))
            cld_list_add(out, line);
    }
    cld_list_sort_unique(out);
    cld_bytes_release(&text);
    return CLD_OK;
}

/* The JVM gives up on a whole list for one line that is no name to it. */
cld_status class_list_write(const char *path, const cld_list *names, cld_error *err)
{
    cld_buffer text = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (strlen(name) < CLD_KIB && !strpbrk(name, " \t\r\n#@[;."))
            cld_buffer_printf(&text, "%s\n", name);
    }
    cld_status status = put_file(path, text.data, text.size, err);
    cld_buffer_clear(&text);
    return status;
}

/* The line of a lambda names its class, and others inside descriptors. */
static bool mentions_any(const char *line, const cld_list *names)
{
    cld_list words = {0};
    cld_list_add_split(&words, line, " ;");
    bool does = false;
    for (size_t i = 0; i < words.count && !does; i++) {
        const char *word = words.items[i], *type = strchr(word, 'L');
        does = cld_sorted_list_contains(names, word) ||
               (line[0] == '@' && type && cld_sorted_list_contains(names, type + 1));
    }
    cld_list_clear(&words);
    return does;
}

cld_status class_list_prune(const char *path, const cld_list *unwanted, cld_error *err)
{
    cld_bytes *list = NULL;
    CLD_TRY(cld_file_read(&list, path, MAX_JVM_RECORD_BYTES, err));
    cld_buffer kept = {0};
    bool has_gap = false;
    for (char *rest = list->data, *line; (line = strsep(&rest, "\n"));) {
        bool is_unwanted = mentions_any(line, unwanted);
        has_gap |= is_unwanted;
        /* A class of another loader names its supertypes by the numbers of earlier lines. */
        bool may_dangle = has_gap && strstr(line, " super: ");
        if (*line && !is_unwanted && !may_dangle && !strstr(line, "[SPECIES_RESOLVE]"))
            cld_buffer_printf(&kept, "%s\n", line);
    }
    cld_status status = put_file(path, kept.data, kept.size, err);
    cld_buffer_clear(&kept);
    cld_bytes_release(&list);
    return status;
}
