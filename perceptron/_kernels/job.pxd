"""What crosses between Python's objects and the kernels: plain structs that own nothing."""

from libc.stdint cimport int32_t, int64_t


cdef enum Storage:
    DENSE
    CSR32
    CSR64


cdef struct Matrix:
    Storage layout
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


cdef struct Rule:  # _model/rule.py describes the fields of these two
    double margin
    double bias_step
    double bias_share
    bint average
    double window
    bint ticks_on_updates
    bint zero_is_negative


cdef struct Counters:
    double clock
    double rows
    double norms
    double sample_weights


cdef struct State:  # _model/state.py describes the arrays
    bint single  # w, u and factors are float32, not float64
    Py_ssize_t n_features
    Py_ssize_t n_scores  # 1 for two classes, else one for each class
    Py_ssize_t stride  # weights from one feature to the next: n_scores, and room for more
    void* w  # SLACK more values may be read past the end of w and u
    void* u  # NULL without averaging
    double* bias
    double* bias_u
    double* born
    const void* factors  # NULL without scaling
    const int64_t* centred
    const double* centres
    Py_ssize_t n_centred
    Rule rule
    Counters counters


cdef enum:
    OUTLIER = 16  # a row is one if its squared norm is over so many times the scale
    SLACK = 32
    OUT_OF_MEMORY = -1


cdef enum Task:
    MEASURE  # check rows, and write their squared norms
    TALLY  # add a power of the values to their columns' totals
    TRAIN  # the mistake loop
    UPDATE  # one update, whatever the score
    SCORE  # check rows, and write their scores or best classes
    SETTLE  # write the weights that predict
    TAG  # the Viterbi loop, in training or not


cdef struct Job:
    Task task
    State* state
    const Matrix* matrix
    Py_ssize_t start  # the job is rows start to stop, or order[start:stop]
    Py_ssize_t stop
    const int64_t* order
    const int32_t* labels
    const double* sample_weights
    double* norms
    double* totals
    int power
    void* out
    int32_t* best
    const void* sentences  # for TAG: see sentences.pxd


# Gives the number of updates for TRAIN; else `stop`, or the first bad row. Or OUT_OF_MEMORY.
ctypedef Py_ssize_t (*Kernel)(const Job* job) noexcept nogil
