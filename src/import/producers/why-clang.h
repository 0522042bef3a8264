/* clang's -ftime-trace. */
#pragma once

/* The first argument of a slice such as "Source": the file or symbol that it works on. */
#define WHY_CLANG_DETAIL_ARG "detail"
/* The member beside the events that dates time 0, in microseconds since 1970. Only clang writes it,
 * so it also tells that each slice was written when it ended, and parents come last. */
#define WHY_CLANG_CLOCK_BASE_KEY "beginningOfTime"
