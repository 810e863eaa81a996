"""What crosses between Python's objects and the kernels: plain structs that own nothing."""

from libc.stdint cimport int32_t, int64_t, uint64_t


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
    bint logistic  # its margin is None
    double margin
    double bias_step
    double bias_share
    bint average
    double window
    bint ticks_on_updates
    bint zero_is_negative
    double rate
    double floor
    uint64_t seed
    double scale
    double recent
    bint follows_drift
    double band
    bint absent_is_centre
    bint multilabel


cdef struct Counters:
    double clock
    double rows
    double norms
    double sample_weights
    double weight_squares
    double errors
    double share
    double share_variance
    double slope
    double tracked
    double unit
    double fit_rows


cdef struct Moments:  # of one column in a stream; all but the first cover its current block
    double count
    double start  # `tracked` when the block began
    double non_zeros
    double origin  # the block's first value, so that 1e9 +- 1 keeps its digits
    double total
    double squares
    double energy  # the sum of the squared values as they were scaled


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
    double* offset
    double* shift
    void* factors  # NULL if all are 1
    double* centres  # NULL if all are 0
    int64_t* centred  # the columns whose centre is not 0, rising
    Py_ssize_t n_centred
    Moments* moments  # NULL unless the columns are scaled as the rows come
    Rule rule
    Counters counters


cdef enum:
    OUTLIER = 16  # a row is one if its squared norm is over so many times the scale
    SLACK = 32
    OUT_OF_MEMORY = -1


cdef enum:  # a column's totals, over its non-zero values less their origin
    COUNT
    TOTAL
    SQUARES
    LOWEST
    HIGHEST
    N_TOTALS


cdef inline Py_ssize_t totals_apart(Py_ssize_t n_features) noexcept nogil:
    """Dense columns have an array for each total, and each starts on a cache line."""
    return (n_features + 7) // 8 * 8


cdef enum Task:
    MEASURE  # check rows, and write their squared norms
    TALLY  # check rows, and add their values to their columns' totals
    TRAIN  # the mistake loop
    UPDATE  # one update, whatever the score
    SCORE  # check rows, and write their scores or best classes
    SETTLE  # write the weights that predict
    TAG  # the Viterbi loop, in training or not


cdef struct Job:
    Task task
    State* state
    Matrix* matrix
    Py_ssize_t start  # the job is rows start to stop, or order[start:stop]
    Py_ssize_t stop
    const int64_t* order
    const int32_t* labels
    const int64_t* label_starts  # for several labels a row: where each row's begin
    const double* sample_weights
    double* norms
    float* leads  # if wanted, under a margin: each visited row's lead, over the scale
    double* totals
    const double* bounds
    void* out
    int32_t* best
    const void* sentences  # for TAG: see sentences.pxd


# Gives the number of updates for TRAIN; else `stop`, or the first bad row. Or OUT_OF_MEMORY.
ctypedef Py_ssize_t (*Kernel)(const Job* job) noexcept nogil
