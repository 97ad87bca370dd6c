using Function = long (*)(long, long);

// Making one of these adds an operator to the table that call() searches.
struct Register {
    Register(const char* name, Function function);
};

long call(const char* name, long left, long right);
