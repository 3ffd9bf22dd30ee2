#include "server/routes/slips.h"

#include "loader/base/memory.h"
#include "server/namespace/signatures.h"

void warn_of_new_loader(struct publication *publication, const char *name)
{
    static const char *const standard[] = {"bootstrap", "ext", "app"};
    for (size_t i = 0; i < CLD_COUNT_OF(standard); i++)
        if (strcmp(name, standard[i]) == 0)
            return;
    if (!cld_description_find(&publication->description, name))
        cld_list_adopt(&publication->import.warnings,
                       cld_format("%s: this created a new loader below app, and changed no other; "
                                  "if the name was a slip, roll back",
                                  name));
}

static bool gives_the_same_from_current(struct publication *publication, const char *loader,
                                        json_t *patch)
{
    const struct change *change = &publication->change;
    cld_description other = {0};
    cld_error err;
    bool is_the_same =
        cld_description_load(&other, change->ns->store, &change->next.current, &err) == CLD_OK &&
        cld_description_patch(&other, loader, patch, &err) == CLD_OK &&
        cld_description_settle(&other, &err) == CLD_OK &&
        cld_description_settle(&publication->description, &err) == CLD_OK &&
        cld_description_equal(&publication->description, &other);
    cld_description_clear(&other);
    return is_the_same;
}

void warn_of_old_base(struct publication *publication, const char *loader, json_t *patch)
{
    const struct change *change = &publication->change;
    if (publication_base_is_behind(publication) &&
        !(patch && gives_the_same_from_current(publication, loader, patch)))
        cld_list_adopt(
            &publication->import.warnings,
            cld_format("this keeps the other loaders and settings of @%s, which is older "
                       "than the current snapshot, %.12s; for that one's, move the pin "
                       "there with classd pin, and publish again",
                       change->pin, change->next.current.hex));
}

static bool is_signed(const cld_record *record, const cld_digest *id)
{
    cld_list signers = {0};
    if (*id->hex)
        signers_of(&signers, record, id, NULL);
    bool has_signer = signers.count > 0;
    cld_list_clear(&signers);
    return has_signer;
}

void warn_of_lost_signature(json_t *warnings, const cld_record *record, const cld_digest *id,
                            const cld_digest *replaced)
{
    if (!is_signed(record, id) && is_signed(record, replaced))
        json_array_append_new(warnings,
                              json_sprintf("%.12s is not signed, though %.12s is; a client "
                                           "with --trust will refuse it",
                                           id->hex, replaced->hex));
}

void warn_of_move(json_t *warnings, const struct change *change, const char *pin,
                  const cld_digest *previous)
{
    const cld_record *record = &change->next;
    cld_digest id = cld_record_ref(record, pin);
    warn_of_lost_signature(warnings, record, &id, previous);
    if (pin && strcmp(pin, record->canary.pin) == 0)
        json_array_append_new(warnings,
                              json_sprintf("the canary follows @%s, so %u%% of the instances get "
                                           "this at their next start",
                                           pin, record->canary.percent));
}
