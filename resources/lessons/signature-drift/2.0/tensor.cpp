#include "tensor.h"

long tensor::sum(const long* values, int count, int stride)
{
    return count == 0 ? 0 : *values + sum(values + stride, count - 1, stride);
}
