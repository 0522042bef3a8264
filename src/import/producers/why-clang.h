/* clang's -ftime-trace. */
#pragma once

/* The first argument of a slice such as "Source": the file or symbol that it works on. */
#define WHY_CLANG_DETAIL_ARG "detail"
/* The top-level JSON member that gives time 0 in microseconds since 1970. Only clang writes it, and
 * clang writes each slice when it ends, so the member also means that parents follow their
 * children. */
#define WHY_CLANG_CLOCK_BASE_KEY "beginningOfTime"
