#include "client/cache/eviction.h"

#include <fts.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cache/hold.h"
#include "loader/base/file.h"
#include "loader/base/memory.h"
#include "loader/base/table.h"
#include "loader/base/text.h"

#define TREES "trees/"

/* They share the limit, whichever client made them. */
static const char *const kinds[] = {"jars", "trees", "packs", "standalone", "archives"};

/* A tree's jars are links, so a file's space comes free only with the last item that has it. */
struct file {
    ino_t inode;
    uint64_t size;
    size_t links;
    UT_hash_handle hh;
};

struct item {
    char *name; /* Like jars/{sha256}. */
    char *path;
    struct timespec used;
    struct file **files;
    size_t file_count;
};

struct inventory {
    struct item *items;
    size_t count;
    struct file *files;
    uint64_t bytes;
};

static void add_file(struct inventory *inventory, struct item *item, const struct stat *found)
{
    struct file *file;
    HASH_FIND(hh, inventory->files, &found->st_ino, sizeof found->st_ino, file);
    if (!file) {
        file = cld_alloc(sizeof *file);
        *file = (struct file){.inode = found->st_ino, .size = (uint64_t)found->st_size};
        HASH_ADD(hh, inventory->files, inode, sizeof file->inode, file);
        inventory->bytes += file->size;
    }
    file->links++;
    *CLD_PUSH(item->files, item->file_count) = file;
}

static void add_item(struct inventory *inventory, const struct cache *cache, char *name)
{
    struct item *item = CLD_PUSH(inventory->items, inventory->count);
    *item = (struct item){.name = name, .path = cld_path_join(cache->root, name)};
    FTS *walk = cld_must(fts_open((char *[]){item->path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    for (const FTSENT *node; (node = fts_read(walk));) {
        if (node->fts_info == FTS_F)
            add_file(inventory, item, node->fts_statp);
        else if (node->fts_info == FTS_D && node->fts_level == FTS_ROOTLEVEL)
            item->used = node->fts_statp->st_mtim;
    }
    fts_close(walk);
}

static void take_inventory(struct inventory *inventory, const struct cache *cache)
{
    for (size_t kind = 0; kind < CLD_COUNT_OF(kinds); kind++) {
        char *folder = cld_path_join(cache->root, kinds[kind]);
        cld_list names = {0};
        cld_error ignored;
        cld_directory_list(&names, folder, &ignored);
        for (size_t i = 0; i < names.count; i++)
            add_item(inventory, cache, cld_path_join(kinds[kind], names.items[i]));
        cld_list_clear(&names);
        free(folder);
    }
}

static void clear_inventory(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++) {
        free(inventory->items[i].name);
        free(inventory->items[i].path);
        free(inventory->items[i].files);
    }
    free(inventory->items);
    CLD_TABLE_FREE(inventory->files);
}

/* A JVM that was started from an argument file holds no lock, but it keeps its jars open. */
static void add_open_trees(cld_list *out, const struct cache *cache)
{
    char *trees = cld_path_join(cache->root, TREES);
    glob_t links = {0};
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char path[PATH_MAX] = "";
        if (readlink(links.gl_pathv[i], path, sizeof path - 1) < 0 || !cld_starts_with(path, trees))
            continue;
        const char *tree = path + strlen(trees);
        cld_list_adopt(out, cld_format(TREES "%.*s", (int)strcspn(tree, "/"), tree));
    }
    globfree(&links);
    free(trees);
    cld_list_sort_unique(out);
}

static void add_items_in_use(cld_list *out, const struct inventory *inventory,
                             const struct cache *cache)
{
    cld_list open_trees = {0};
    add_open_trees(&open_trees, cache);
    for (size_t i = 0; i < inventory->count; i++) {
        const struct item *item = &inventory->items[i];
        if (!cld_starts_with(item->name, TREES))
            continue;
        int lock = cld_sorted_list_contains(&open_trees, item->name) ? -1 : hold_seize(item->path);
        if (lock >= 0) {
            close(lock);
            continue;
        }
        cld_list_add(out, item->name);
        hold_add_items(out, item->path);
    }
    cld_list_sort_unique(out);
    cld_list_clear(&open_trees);
}

/* It goes all at once, by a rename, so that whoever waits for its lock begins a new one. */
static bool evict_tree(const struct item *tree)
{
    int lock = hold_seize(tree->path);
    if (lock < 0)
        return false;
    char *folder = cld_path_directory(tree->path);
    char *doomed = cld_format("%s/.%08x", folder, arc4random());
    /* On a full disk there may be no room for another name. */
    cld_tree_remove(rename(tree->path, doomed) == 0 ? doomed : tree->path);
    close(lock);
    free(doomed);
    free(folder);
    return true;
}

static void evict(struct inventory *inventory, const struct item *item)
{
    if (!cld_starts_with(item->name, TREES))
        cld_tree_remove(item->path);
    else if (!evict_tree(item))
        return;
    for (size_t i = 0; i < item->file_count; i++)
        if (--item->files[i]->links == 0)
            inventory->bytes -= item->files[i]->size;
}

static int by_time_of_use(const void *left, const void *right)
{
    struct timespec a = ((const struct item *)left)->used, b = ((const struct item *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

void cache_make_room(const struct cache *cache, uint64_t bytes)
{
    struct inventory inventory = {.bytes = bytes};
    take_inventory(&inventory, cache);
    if (inventory.bytes > cache->limit && inventory.count > 0) {
        cld_list in_use = {0};
        add_items_in_use(&in_use, &inventory, cache);
        qsort(inventory.items, inventory.count, sizeof *inventory.items, by_time_of_use);
        for (size_t i = 0; i < inventory.count && inventory.bytes > cache->limit; i++)
            if (!cld_sorted_list_contains(&in_use, inventory.items[i].name))
                evict(&inventory, &inventory.items[i]);
        cld_list_clear(&in_use);
    }
    clear_inventory(&inventory);
}
