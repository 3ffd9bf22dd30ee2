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
    "{\"trace\":\"\\u001b[31mjava.lang.NoClassDefFoundError:\\u00a0@/\\u001b[0m\"}",
    "\033[01;31m\033[KNoClassDef\033[m\033[KFoundError:\xc2\xa0@/\n\tat x.Y.z(Y.java:1)",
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

static void generate_name(cld_buffer *out, struct dice *dice)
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

/* A message, and what it says. */
static const struct {
    const char *message;
    cld_printed_failure failure;
} failures[] = {
    {"a/B", {"NoClassDefFoundError", .class_name = "a.B"}},
    {"a.B.cents(ILa/C;)J", {"NoSuchMethodError", "a.B", "cents", .parameters = "(int, a.C)"}},
    {"'long a.B.cents(int, a.C[])'",
     {"NoSuchMethodError", "a.B", "cents", .parameters = "(int, a.C[])"}},
    {"'void a.B.<init>()'", {"NoSuchMethodError", "a.B", "<init>", .parameters = "()"}},
    {"\\u0027void a.B.\\u003cinit\\u003e()\\u0027",
     {"NoSuchMethodError", "a.B", "<init>", .parameters = "()"}},
    {"caf\\u00e9\\/\\ud835\\udc00",
     {"NoClassDefFoundError", .class_name = "caf\xc3\xa9.\xf0\x9d\x90\x80"}},
    {"rate", {"NoSuchFieldError", .member = "rate"}},
    {"Class a.B does not have member field 'int rate'",
     {"NoSuchFieldError", "a.B", .member = "rate"}},
    {"a/B has been compiled by a more recent version of the Java Runtime (class file version "
     "61.0), this version of the Java Runtime only recognizes class file versions up to 55.0",
     {"UnsupportedClassVersionError", "a.B", .java = 11}},
};

/* One failure, under any wrappers and above any frames, as one kind of log writes its lines. */
static void generate_trace(cld_buffer *out, struct dice *dice)
{
    static const char *const breaks[] = {
        "\n", "\r\n", " ", "\\n", "\\\\n", "#012", "\nshop-1  | 12:00:01 "};
    const char *next = PICK(dice, breaks);
    size_t chosen = roll(dice, CLD_COUNT_OF(failures));
    const cld_printed_failure *expected = &failures[chosen].failure;
    for (size_t i = roll(dice, 3); i > 0; i--)
        cld_buffer_printf(out, "x.BeanException: no bean%s\tat x.Beans.make(Beans.java:1)%s%s",
                          next, next, "Caused by: ");
    cld_buffer_printf(out, "java.lang.%s: %s", expected->error, failures[chosen].message);
    for (size_t i = roll(dice, 3); i > 0; i--)
        cld_buffer_printf(out, "%s\tat java.base/java.lang.Class.forName(Class.java:1)", next);
    cld_buffer_printf(out, "%s\tat app.Cart.total(Cart.java:1)", next);
    for (size_t i = roll(dice, 3); i > 0; i--)
        cld_buffer_printf(out, "%s\tat app.Main.main(Main.java:1)", next);

    cld_printed_failure found = cld_failure_printed_in(out->data);
    REQUIRE(same_text(found.error, expected->error) && found.java == expected->java);
    REQUIRE(same_text(found.class_name, expected->class_name));
    REQUIRE(same_text(found.member, expected->member));
    REQUIRE(same_text(found.parameters, expected->parameters));
    REQUIRE(same_text(found.caller, "app.Cart"));
    cld_printed_failure_clear(&found);
}

void generate_input(cld_buffer *out, struct dice *dice)
{
    if (roll(dice, 4))
        generate_name(out, dice);
    else
        generate_trace(out, dice);
}
