#include <stdlib.h>

#include "loader/format/printed_name.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size), *name = cld_class_named_in(text);
    char *again = name ? cld_class_named_in(name) : NULL;
    REQUIRE(!name || (strlen(name) <= size && !strpbrk(name, "/;[ \n") && same_text(name, again)));
    cld_printed_failure failure = cld_failure_printed_in(text);
    REQUIRE(failure.error || !(failure.class_name || failure.member || failure.caller));
    REQUIRE(!failure.class_name || same_text(failure.class_name, name));
    cld_printed_failure_clear(&failure);
    free(again);
    free(name);
    free(text);
    return 0;
}

/* In a form, "@." stands for the binary name and "@/" for the same with slashes. */
static const char *const forms[] = {
    "@.",
    "@/",
    "@/.class",
    "L@/;",
    "[[L@.;",
    "@.[]",
    "class @.",
    "interface @.",
    "@.@1b6d3586",
    "jar:file:/srv/shop.jar!/@/.class",
    "\tat @..total(Cart.java:12)",
    "at @..<init>(Cart.java:3) ~[shop.jar:1.0]",
    "at app//@..lambda$run$0(Cart.java:12)",
    "at com.acme.loader/shop@1.2/@..run(Native Method)",
    "at @.$$Lambda$14/0x0000000800c03000.run(Unknown Source)",
    "at @.$$Lambda/0x00007f.apply(Unknown Source)",
    "NoClassDefFoundError: @/",
    "Exception in thread \"main\" java.lang.NoClassDefFoundError: L@/;",
    "java.lang.NoClassDefFoundError: Could not initialize class @.",
    "java.lang.NoClassDefFoundError: @/ (wrong name: x/Y)",
    "Caused by: java.lang.ClassNotFoundException: @.\r\n\tat x.Y.z(Y.java:1)",
    "12:00:01 ERROR x.Y: java.lang.RuntimeException: java.lang.ClassNotFoundException: @.",
    "Error: Could not find or load main class @.",
    "Error: Unable to initialize main class x.Y\nCaused by: java.lang.NoClassDefFoundError: @/",
    "NoSuchFieldError: EMPTY\n\tat java.base/java.lang.A.b(A.java:1)\n\tat @..c(D.java:1)",
    "NoSuchFieldError: EMPTY web-1 | at @..c(D.java:1) web-1 | at x.Y.z(Y.java:1)",
    "NoClassDefFoundError: @/ at x.Y.z(Y.java:1) Caused by: x.ZException: x.Y at x.Y.z(Y.java:1)",
    "{\"trace\":\"java.lang.NoClassDefFoundError: @/\\n\\tat x.Y.z(Y.java:1)\"}",
    "x.BeanException: in class path resource [x]\nCaused by: NoSuchMethodError: @..cents()J",
    "UnsupportedClassVersionError: @/ has been compiled by a more recent (class file version 61.0)",
    "java.lang.TypeNotPresentException: Type @. not present",
    "java.lang.NoSuchMethodError: 'x.Y @..cents(int, x.Y)'",
    "java.lang.NoSuchMethodError: @..cents(Lx/Y;)J",
    "java.lang.NoSuchFieldError: Class @. does not have member field 'x.Y rate'",
    "java.lang.IllegalAccessError: class x.Y tried to access private field @..rate (x.Y and z)",
    "java.lang.IllegalAccessError: failed to access class @. from class x.Y",
    "java.util.ServiceConfigurationError: x.Y: Provider @. not found",
    "[0.051s][info][class,load] @. source: file:/srv/shop.jar",
    "[Loaded @. from file:/srv/shop.jar]",
};

void generate_input(cld_buffer *out, struct dice *dice)
{
    static const char *const packages[] = {"", "a.", "Lib.", "com.acme.", "org.caf\xc3\xa9_1."};
    static const char *const classes[] = {"B", "List", "Cart$1", "Cart$Line", "package$"};
    cld_buffer name = {0};
    cld_buffer_printf(&name, "%s%s", PICK(dice, packages), PICK(dice, classes));
    for (const char *at = PICK(dice, forms); *at; at++) {
        if (*at != '@' || (at[1] != '.' && at[1] != '/')) {
            cld_buffer_append(out, at, 1);
            continue;
        }
        at++;
        for (const char *from = name.data; *from; from++)
            cld_buffer_append(out, *from == '.' ? at : from, 1);
    }
    char *found = cld_class_named_in(out->data);
    REQUIRE(same_text(found, name.data));
    free(found);
    cld_buffer_clear(&name);
}
