#include "registry.h"

long add(long left, long right)
{
    return left + right;
}

static Register registration("ops::add", add); // runs before main
