#include "supervisor/clients/lsp/revision.h"

#include "tests/support/unit.h"

static LtrRevision *of(const char *text)
{
    return revision_new(text, strlen(text));
}

/* Negative for a line that is not kept. */
static int moved(const char *before, const char *after, int32_t line)
{
    g_autoptr(LtrRevision) from = of(before);
    g_autoptr(LtrRevision) to = of(after);
    LtrPosition position = {line, 0};
    return revision_move(from, to, &position) ? position.line : -position.line;
}

static void lines_follow_edits_on_both_sides(void **state)
{
    assert_int_equal(moved("a\nb\nc\n", "x\na\nb\ny\nc\n", 2), 3);
    assert_int_equal(moved("a\nb\nc\n", "x\na\nb\ny\nc\n", 3), 5);
    assert_int_equal(moved("a\r\nb\r\n", "b\n", 2), 1);
}

static void equal_lines_stay_with_their_neighbours(void **state)
{
    assert_int_equal(moved("one\nlog\ntwo\nlog\n", "two\nlog\none\nlog\n", 2), 4);
    assert_int_equal(moved("one\nlog\ntwo\nlog\n", "new\nlog\none\nlog\ntwo\nlog\n", 4), 6);
}

static void edited_line_goes_to_what_replaced_it(void **state)
{
    assert_int_equal(moved("a\nb\nc\nd\n", "x\na\nB\nC\nd\n", 3), -4);
    assert_int_equal(moved("a\nb\nc\nd\n", "a\nd\n", 3), -2);
    assert_int_equal(moved("a\nb\nc", "", 3), -1);
}

static void edits_count_utf16_units(void **state)
{
    g_autoptr(LtrRevision) before = of("😀éab\r\nc");
    g_autoptr(LtrRevision) after =
        revision_edit(before, (LtrPosition){1, 4}, (LtrPosition){1, 99}, "x", 1);
    assert_string_equal(after->text, "😀éax\r\nc");
    assert_int_equal(revision_line_end(after, 1).column, 5);
}

static void line_separator_ends_a_line_for_javascript_only(void **state)
{
    g_autoptr(LtrRevision) text = of("'a\u2028b'; c\nd");
    assert_int_equal(revision_from_code(text, 2, 5).line, 1);
    assert_int_equal(revision_from_code(text, 2, 5).column, 7);
    assert_int_equal(revision_from_code(text, 3, 1).line, 2);
    assert_int_equal(revision_code_line(text, 2), 3);
}

static void nul_is_a_character_like_any_other(void **state)
{
    g_autoptr(LtrRevision) before = revision_new("a\0b\nc\0", 6);
    g_autoptr(LtrRevision) after =
        revision_edit(before, (LtrPosition){1, 2}, (LtrPosition){1, 3}, "\0x", 2);
    assert_int_equal(after->size, 7);
    assert_memory_equal(after->text, "a\0\0x\nc\0", 7);
    assert_int_equal(revision_line_end(after, 2).line, 2);
    assert_int_equal(revision_line_end(after, 2).column, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_follow_edits_on_both_sides),
        cmocka_unit_test(equal_lines_stay_with_their_neighbours),
        cmocka_unit_test(edited_line_goes_to_what_replaced_it),
        cmocka_unit_test(nul_is_a_character_like_any_other),
        cmocka_unit_test(edits_count_utf16_units),
        cmocka_unit_test(line_separator_ends_a_line_for_javascript_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
