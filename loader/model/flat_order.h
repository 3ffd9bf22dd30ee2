/* Lays a hierarchy out as one class path with the same winners, where that can be done. */
#ifndef CLD_MODEL_FLAT_ORDER_H
#define CLD_MODEL_FLAT_ORDER_H

#include "loader/model/snapshot.h"

/* The loader and its ancestors must be indexed. */
void cld_flat_order_find(cld_flat_order *out, const cld_loader *loader);
void cld_flat_order_clear(cld_flat_order *order);

#endif
