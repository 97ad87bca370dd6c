#include "tensor.h"

long tensor::sum(const long* values, int count)
{
    return count == 0 ? 0 : *values + sum(values + 1, count - 1);
}
