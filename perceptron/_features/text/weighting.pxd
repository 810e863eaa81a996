from perceptron._features.text.ngrams cimport Row


cdef void weigh_row(Row row, const float* scale, float* out) noexcept nogil
