long area(long width, long height); // in libshapes, when this was linked
long scale(void);                   // in libmeasure

long run(void)
{
    return area(3, 7) * scale();
}
