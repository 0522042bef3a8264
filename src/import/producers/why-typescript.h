/* TypeScript's --generateTrace. */
#pragma once

/* The first argument of a slice such as "checkSourceFile": the file that it works on. */
#define WHY_TYPESCRIPT_PATH_ARG "path"
