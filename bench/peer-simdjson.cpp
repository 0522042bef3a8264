/* Parses a file into simdjson's document, and does nothing with it. */
#include <simdjson.h>

int main(int argc, char **argv)
{
    simdjson::dom::parser parser;
    return argc != 2 || parser.load(argv[1]).error() != simdjson::SUCCESS;
}
