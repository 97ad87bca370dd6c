#include "registry.h"

long multiply(long left, long right)
{
    return left * right;
}

static Register registration("ops::mul", multiply); // runs before main
