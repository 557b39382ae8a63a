#include "tests/supervisor/clients/ltrctl/view/capture.h"

#include "supervisor/clients/ltrctl/view/code_frame.h"
#include "supervisor/clients/ltrctl/view/text.h"

static char *frame_of(const char *source, int line, int column)
{
    g_autoptr(LtrScratch) root = scratch_new();
    scratch_write(root, "é a.js", source);
    g_autoptr(Capture) capture = capture_pipe();
    code_frame_show(capture->screen, root,
                    LTR_FRAME(.path = "é a.js", .line = line, .column = column));
    return g_strdup(captured(capture));
}

static void assert_frame(const char *source, int line, int column, const char *expected)
{
    g_autofree char *frame = frame_of(source, line, column);
    assert_string_equal(frame, expected);
}

static void shows_two_lines_on_either_side(void **state)
{
    assert_frame("1\n2\n3\n4\n5\n6\n7\n\nabc\n10\n11\n12\n", 9, 2,
                 "      7| 7\n"
                 "      8|\n"
                 "      9| abc\n"
                 "       |  ^\n"
                 "     10| 10\n"
                 "     11| 11\n");
}

static void caret_follows_tabs_and_wide_characters(void **state)
{
    assert_frame("\t'漢😀'.x", 1, 8,
                 "     1|     '漢😀'.x\n"
                 "      |            ^\n");
}

static void kind_of_line_break_and_bom_change_nothing(void **state)
{
    g_autofree char *clean = frame_of("x.y\nz\n", 1, 3);
    assert_frame("\xef\xbb\xbfx.y\r\nz\r\n", 1, 3, clean);
    assert_frame("x.y\rz\r", 1, 3, clean);
    assert_frame("x.y\u2028z", 1, 3, clean);
}

static void long_line_scrolls_to_the_caret(void **state)
{
    g_autofree char *side = g_strnfill(5000, '-');
    g_autofree char *source = g_strconcat(side, "X", side, NULL);
    g_autofree char *frame = frame_of(source, 1, 5001);
    g_auto(GStrv) lines = text_lines(frame);
    assert_in_range(text_width(lines[0]), 100, 120);
    assert_int_equal(g_utf8_pointer_to_offset(lines[0], strchr(lines[0], 'X')),
                     strchr(lines[1], '^') - lines[1]);
}

static void place_that_is_gone_shows_nothing(void **state)
{
    assert_frame("a\n", 2, 1, "");
    assert_frame("a\n", 0, 0, "");
}

static void column_past_the_end_points_at_the_end(void **state)
{
    assert_frame("ab", 1, 900, "     1| ab\n      |   ^\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shows_two_lines_on_either_side),
        cmocka_unit_test(caret_follows_tabs_and_wide_characters),
        cmocka_unit_test(kind_of_line_break_and_bom_change_nothing),
        cmocka_unit_test(long_line_scrolls_to_the_caret),
        cmocka_unit_test(place_that_is_gone_shows_nothing),
        cmocka_unit_test(column_past_the_end_points_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
