#include "tests/support/unit.h"

#include "common/syntax/outline.h"
#include "common/test_id.h"

#include <string.h>

static LtrOutline *parse(const char *text)
{
    return outline_parse("a.test.tsx", text, strlen(text));
}

/* `title@line`, with `*` for a template, `:modifier`, `(children)` and `[cases]`. */
static void render(GString *out, const GPtrArray *nodes)
{
    EACH (const LtrOutlineNode, node, nodes) {
        g_string_append_printf(out, "%s%s@%d%s", node == nodes->pdata[0] ? "" : " ", node->title,
                               (int)node->line, node->template ? "*" : "");
        if (node->modifier != NULL)
            g_string_append_printf(out, ":%s", node->modifier);
        if (node->kind == LTR_OUTLINE_KIND_SUITE || node->children->len > 0) {
            g_string_append_c(out, '(');
            render(out, node->children);
            g_string_append_c(out, ')');
        }
        if (node->cases->len > 0) {
            g_string_append_c(out, '[');
            render(out, node->cases);
            g_string_append_c(out, ']');
        }
    }
}

static void assert_renders(const LtrOutline *outline, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    render(out, outline->children);
    assert_string_equal(out->str, expected);
}

static void assert_outline(const char *text, const char *expected)
{
    g_autoptr(LtrOutline) outline = parse(text);
    assert_renders(outline, expected);
}

/* A run's tests, from "suite/test,suite/other". */
static GPtrArray *run_of(const char *list)
{
    GPtrArray *tests = wire_list_new();
    g_autoptr(LtrTestIds) ids = test_ids_new("a.test.tsx");
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        LtrTestResult *test = ltr_test_result_new();
        g_autofree char **titles = g_strsplit(*name, "/", -1);
        for (char **title = titles; *title != NULL; title++)
            g_ptr_array_add(test->titles, *title);
        test->id = test_ids_next(ids, test->titles);
        g_ptr_array_add(tests, test);
    }
    return tests;
}

static void assert_lines(const char *text, const char *run, const char *expected)
{
    g_autoptr(LtrOutline) outline = parse(text);
    g_autoptr(GPtrArray) tests = run_of(run);
    outline_locate(outline, tests);
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH (LtrTestResult, test, tests)
        g_string_append_printf(lines, "%s%d", lines->len > 0 ? "," : "", (int)test->line);
    assert_string_equal(lines->str, expected);
}

static void knows_modifiers_and_aliases(void **state)
{
    assert_outline("xdescribe('a', () => { fit('b', f); xit('c', f) });\n"
                   "suite.concurrent('d', function () { test.concurrent.skip('e', f) });\n"
                   "it.todo('f'); test.fails('g', f); test.sequential('h', f);\n"
                   "test.skipIf(x)('i', f); test('j', { only: true }, f); test('k');",
                   "a@1:skip(b@1:only c@1:skip) d@2:concurrent(e@2:skip) f@3:todo g@3:failing h@3 "
                   "i@4 j@4:only k@4:todo");
}

static void follows_renamed_and_extended_tests(void **state)
{
    assert_outline("import { test as base } from 'vitest'; import * as v from 'vitest';\n"
                   "const { describe: group } = require('@jest/globals');\n"
                   "const mine = base.extend<Db>({}); const maybe = on ? it : it.skip;\n"
                   "group('a', () => { mine('b', f); v.it('c', f); maybe('d', f) });",
                   "a@4(b@4 c@4 d@4)");
}

static void finds_the_subtests_of_node_test(void **state)
{
    assert_outline("import check, { it } from 'node:test'; check.it('a');\n"
                   "check('b', async (t: Context) => { await t.test('c', u => u.test('d', f)) });\n"
                   "it('e', () => { t.test('no', f); it('f', { skip: true }, f) });",
                   "a@1 b@2(c@2(d@2)) e@3(f@3:skip)");
    g_autoptr(LtrOutline) outline = parse("const check = require('node:test');\n"
                                          "for (const name of names) check(name, (t) =>\n"
                                          "  t.test('c', f));");
    g_autoptr(GPtrArray) tests = run_of("a,b,a/c,b/c");
    outline_locate(outline, tests);
    g_autoptr(LtrOutline) filled = outline_fill(outline, tests);
    assert_renders(filled, "${name}@2*(c@3)[a@2(c@3) b@2(c@3)]");
}

static void ignores_other_things_named_test(void **state)
{
    assert_outline("/a/.test('x', f); pattern.test('x'); test.beforeEach(f);\n"
                   "{ const it = (a, b) => a; it('no', f) }\n"
                   "it('yes', () => { test('inner', f) }); // it('comment', f)",
                   "yes@3");
}

static void evaluates_titles(void **state)
{
    assert_outline(
        "it('a\\'\\t\\x41\\u00e9\\u{1F600}\\ud83d\\ude00\\\r\nb' + (\"c\" + `d\r\n`), f)",
        "a'\tAé😀😀bcd\n@1");
}

static void marks_what_only_a_run_knows(void **state)
{
    assert_outline("describe(Foo.name, () => { it('a', f) });\n"
                   "it.each([1, 2])('b %i', f); it.each`x\n${1}`('c $x', f);\n"
                   "for (const x of xs) it(`d ${x}`, f);\n"
                   "xs.forEach((x) => it('e ' + x, f));\n"
                   "function helper() { it('f', f) }",
                   "${Foo.name}@1*(a@1) b %i@2* c $x@2* d ${x}@4* e ${x}@5* f@6*");
}

static void ids_equal_those_of_a_run(void **state)
{
    g_autoptr(LtrOutline) outline =
        parse("\xEF\xBB\xBF"
              "describe('é', () => {\r\nit('a', f);\r\nit('a', f);\r\nit.each(x)('%s', f) });");
    assert_renders(outline, "é@1(a@2 a@3 %s@4*)");
    g_autoptr(GPtrArray) tests = run_of("é/a,é/a");
    for (guint i = 0; i < tests->len; i++)
        assert_string_equal(outline_at(outline, 2 + i)->id, ((LtrTestResult *)tests->pdata[i])->id);
    assert_null(outline_at(outline, 4)->id);
    assert_null(outline_at(outline, 5));
}

static void keeps_what_it_can_of_broken_text(void **state)
{
    assert_outline("it('a', f);\nconst = ;\nit('b\xFF', f);", "a@1 b\uFFFD@3");
    g_autofree char *nested = g_strnfill(100000, '(');
    assert_outline(nested, "");
}

static void locates_equal_names_in_order(void **state)
{
    assert_lines("describe('s', () => {\nit('a', f);\nit('a', f) });\n"
                 "describe('s', () => {\nit('a', f) });",
                 "s/a,s/a,s/a", "2,3,5");
    assert_lines("describe.each(rows)('%s', () => {\nit('a', f);\nit('a', f) });",
                 "x/a,x/a,y/a,y/a", "2,3,2,3");
}

static void locates_rows_of_tables(void **state)
{
    assert_lines("it.each(['a', 'b'])('%s', f);\nit.each`x|y\n${1}|${2}`('$x', f);\nit('a', f);",
                 "a,b,1,a", "1,1,2,4");
    assert_lines("it.each(one)('%s', f);\nit('m', f);\nit.each(two)('%s', f);\n"
                 "it.each(three)('is %s', f);",
                 "a,b,m,c,is d", "1,1,2,3,4");
    assert_lines("describe.each([1, 2])('%i', () => it('a', f));\n"
                 "describe.each([3])('%i', () => it('a', f));",
                 "1/a,2/a,3/a", "1,1,2");
}

static void locates_loops_and_helpers(void **state)
{
    assert_lines("for (const x of xs) {\nit(`a ${x}`, f);\nit(`${x}`, f) }", "a 1,1,a 2,2",
                 "2,3,2,3");
    assert_lines("function shared() { it('a', f) }\ndescribe('s', () => {\n"
                 "shared(); imported(); it('b', f) });",
                 "s/a,s/other,s/b,unknown", "1,2,3,0");
}

static void locates_many_tests(void **state)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) run = g_string_new("last");
    for (int i = 0; i < 5000; i++) {
        g_string_append(text, "it('same', f); it.each(rows)('row %i', f);\n");
        g_string_append(run, ",same,row 1,row 2");
    }
    g_autoptr(LtrOutline) outline = parse(text->str);
    g_autoptr(GPtrArray) tests = run_of(run->str);
    outline_locate(outline, tests);
    for (guint i = 0; i < tests->len; i++)
        assert_int_equal(((LtrTestResult *)tests->pdata[i])->line, (i + 2) / 3);
}

static void fills_templates_with_their_cases(void **state)
{
    g_autoptr(LtrOutline) outline =
        parse("it('a', f);\ndescribe.each(rows)('%s', () => {\nit('b', f);\nit('c', f) });");
    g_autoptr(GPtrArray) tests = run_of("a,x/b,x/c,y/b");
    outline_locate(outline, tests);
    g_autoptr(LtrOutline) filled = outline_fill(outline, tests);
    assert_renders(filled, "a@1 %s@2*(b@3 c@4)[x@2(b@3 c@4) y@2(b@3)]");
    assert_renders(outline, "a@1 %s@2*(b@3 c@4)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_modifiers_and_aliases),
        cmocka_unit_test(follows_renamed_and_extended_tests),
        cmocka_unit_test(finds_the_subtests_of_node_test),
        cmocka_unit_test(ignores_other_things_named_test),
        cmocka_unit_test(evaluates_titles),
        cmocka_unit_test(marks_what_only_a_run_knows),
        cmocka_unit_test(ids_equal_those_of_a_run),
        cmocka_unit_test(keeps_what_it_can_of_broken_text),
        cmocka_unit_test(locates_equal_names_in_order),
        cmocka_unit_test(locates_rows_of_tables),
        cmocka_unit_test(locates_loops_and_helpers),
        cmocka_unit_test(locates_many_tests),
        cmocka_unit_test(fills_templates_with_their_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
