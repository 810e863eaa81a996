"""What crosses between Python's objects and the kernels: plain structs that own nothing."""

from libc.stdint cimport int32_t, int64_t


cdef enum Layout:
    DENSE
    CSR32
    CSR64


cdef struct Matrix:
    Layout layout
    bint single  # the values are float32, not float64
    bint long_indptr  # indptr is int64, not int32
    bint distinct  # it is known that no row repeats a column
    const void* values
    const void* columns
    const void* indptr
    Py_ssize_t n_features
    Py_ssize_t n_values
    Py_ssize_t stride  # values from one dense row to the next
    Py_ssize_t step  # and from one column to the next; only SCORE takes any but 1


cdef struct Rule:
    double margin
    double bias_step  # a fixed step for the intercept...
    double bias_share  # ...plus this share of the scale
    double window  # infinite for an average of all time
    bint ticks_on_updates  # the clock counts updates, not rows
    bint zero_is_negative  # a score of exactly 0 is right for label 0


cdef struct Counters:
    double clock
    double rows
    double norms  # norms / rows is the scale
    double weights


cdef struct Model:
    bint single  # w, u and factors are float32, not float64
    Py_ssize_t n_features
    Py_ssize_t n_scores  # 1 for two classes, else one for each class
    void* w  # a feature's n_scores weights lie side by side; SLACK more may be read past the end
    void* u  # the sum of clock * update, or NULL without averaging
    double* bias  # n_scores each: the bias on centred columns, ...
    double* bias_u
    double* born  # ...and the clock when the class was first seen
    const void* factors  # 1 / spread^2 of each column, or NULL without standardising
    const int64_t* centred  # the columns that have a centre, rising
    const double* centres
    Py_ssize_t n_centred
    Rule rule
    Counters counters


cdef enum:
    OUTSIZED = 16  # times the scale
    SLACK = 32
    OUT_OF_MEMORY = -1


cdef enum Task:
    MEASURE  # check rows, and write their squared norms
    TALLY  # add a power of the values to their columns' totals
    TRAIN  # the mistake loop
    UPDATE  # one update, whatever the score
    SCORE  # check rows, and write their scores or best classes
    SETTLE  # write the averaged weights


cdef struct Job:
    Task task
    Model* model
    const Matrix* matrix
    Py_ssize_t start  # the job is rows start to stop, or order[start:stop]
    Py_ssize_t stop
    const int64_t* order
    const int32_t* labels
    const double* weights
    double* norms
    double* totals
    int power
    const void* settled  # what SETTLE wrote, if it is still current
    void* out
    int32_t* best


# Gives the number of updates for TRAIN; else `stop`, or the first bad row. Or OUT_OF_MEMORY.
ctypedef Py_ssize_t (*Kernel)(const Job* job) noexcept nogil
