#include <tensor.h>

extern "C" long run()
{
    const long pixels[] = {20, 22};
    return tensor::sum(pixels, 2);
}
