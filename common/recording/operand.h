/* A recorded value or a literal, as far as JavaScript's comparisons need it. */
#pragma once

#include "common/recording/chunks.h"

typedef enum {
    LTR_OPERAND_UNKNOWN,  /* Such as a getter, which could give anything. */
    LTR_OPERAND_CONSTANT, /* undefined, null, true or false. */
    LTR_OPERAND_NUMBER,
    LTR_OPERAND_BIGINT,
    LTR_OPERAND_STRING,
    LTR_OPERAND_OTHER, /* An object, a function, a symbol, or a string that was cut. */
} LtrOperandKind;

typedef struct {
    LtrOperandKind kind;
    double number;
    char *text;
} LtrOperand;

void operand_clear(LtrOperand *operand);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtrOperand, operand_clear)

LtrOperand operand_of_value(const LtrRecording *recording, LtrValue value);

/* Of a constant or a number, as code writes it. Unknown for anything else. */
LtrOperand operand_of_word(const char *word);

/* These give LTR_VALUE_TRUE or LTR_VALUE_FALSE, or 0 if a recording cannot tell. */
LtrValue operand_truth(const LtrOperand *operand);
LtrValue operand_compare(const LtrOperand *left, const char *sign, const LtrOperand *right);
