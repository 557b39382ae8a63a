#include "common/recording/operand.h"

#include <math.h>

enum { WORD_WIDTH = 10000 };

static const char *const CONSTANTS[] = {"undefined", "null", "true", "false", NULL};

void operand_clear(LtrOperand *operand)
{
    g_free(operand->text);
}

LtrOperand operand_of_word(const char *word)
{
    if (g_strv_contains(CONSTANTS, word))
        return (LtrOperand){.kind = LTR_OPERAND_CONSTANT, .text = g_strdup(word)};
    const char *digits = word + (*word == '-');
    /* The C library would also take names such as `inf`. */
    if (!g_ascii_isdigit(*digits) && *digits != '.' && !g_str_equal(digits, "NaN") &&
        !g_str_equal(digits, "Infinity"))
        return (LtrOperand){0};
    char *end = NULL;
    double number = g_ascii_strtod(word, &end);
    if (*end != '\0' && !g_str_equal(end, "n"))
        return (LtrOperand){0};
    return (LtrOperand){*end == 'n' ? LTR_OPERAND_BIGINT : LTR_OPERAND_NUMBER, number,
                        g_strdup(word)};
}

static LtrOperand of_string(const LtrRecording *recording, LtrValue value, uint32_t length)
{
    g_autofree char *text = chunks_text(&recording->chunks, value);
    glong units = 0;
    g_free(g_utf8_to_utf16(text, -1, NULL, &units, NULL));
    return units == length
               ? (LtrOperand){.kind = LTR_OPERAND_STRING, .text = g_steal_pointer(&text)}
               : (LtrOperand){.kind = LTR_OPERAND_OTHER};
}

LtrOperand operand_of_value(const LtrRecording *recording, LtrValue value)
{
    LtrCell cell = chunks_cell(&recording->chunks, value);
    if (cell.kind == LTR_CELL_STRING)
        return of_string(recording, value, cell.words[0]);
    if (cell.kind > LTR_CELL_BIGINT || value == LTR_VALUE_CIRCULAR)
        return (LtrOperand){.kind = LTR_OPERAND_OTHER};
    g_autofree char *word = recording_value_text(
        recording, value == LTR_VALUE_HOLE ? LTR_VALUE_UNDEFINED : value, WORD_WIDTH);
    return operand_of_word(word);
}

static LtrValue boolean(bool holds)
{
    return holds ? LTR_VALUE_TRUE : LTR_VALUE_FALSE;
}

LtrValue operand_truth(const LtrOperand *operand)
{
    switch (operand->kind) {
    case LTR_OPERAND_UNKNOWN:
        return 0;
    case LTR_OPERAND_CONSTANT:
        return boolean(g_str_equal(operand->text, "true"));
    case LTR_OPERAND_STRING:
        return boolean(*operand->text != '\0');
    case LTR_OPERAND_OTHER:
        return LTR_VALUE_TRUE;
    default:
        return boolean(operand->number != 0 && !isnan(operand->number));
    }
}

static LtrValue compare_order(const LtrOperand *left, const char *sign, const LtrOperand *right)
{
    if (left->kind != LTR_OPERAND_NUMBER || right->kind != LTR_OPERAND_NUMBER)
        return 0;
    if (left->number == right->number)
        return boolean(sign[1] == '=');
    return boolean(*sign == '<' ? left->number < right->number : left->number > right->number);
}

LtrValue operand_compare(const LtrOperand *left, const char *sign, const LtrOperand *right)
{
    if (*sign == '<' || *sign == '>')
        return compare_order(left, sign, right);
    if (left->kind == LTR_OPERAND_UNKNOWN || right->kind == LTR_OPERAND_UNKNOWN ||
        (left->kind == LTR_OPERAND_OTHER && right->kind == LTR_OPERAND_OTHER))
        return 0;
    bool equal = left->kind == right->kind &&
                 (left->kind == LTR_OPERAND_NUMBER ? left->number == right->number
                                                   : g_str_equal(left->text, right->text));
    return boolean(equal == (*sign == '='));
}
