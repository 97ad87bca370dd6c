#include "registry.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

static const char* names[8];
static Function functions[8];
static int count;

Register::Register(const char* name, Function function)
{
    names[count] = name;
    functions[count++] = function;
}

long call(const char* name, long left, long right)
{
    for (int index = 0; index < count; ++index) {
        if (std::strcmp(names[index], name) == 0)
            return functions[index](left, right);
    }
    std::fprintf(stderr, "Unknown builtin op: %s\n", name);
    std::exit(1);
}
