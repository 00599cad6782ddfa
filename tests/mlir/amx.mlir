func.func @strided(%in: memref<256xi32>, %out: memref<4x2xi32>, %stride: index) {
  %c0 = arith.constant 0 : index
  %first = arith.constant 100 : index
  %tile = amx.tile_load %in[%first], %stride : memref<256xi32> into !amx.tile<4x8xi8>
  amx.tile_store %out[%c0, %c0], %tile : memref<4x2xi32>, !amx.tile<4x8xi8>
  return
}

func.func @multiply(%in: memref<16x64xi8>, %out: memref<16x16xi32>, %turns: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = amx.tile_zero : !amx.tile<16x16xi32>
  %sum = scf.for %k = %c0 to %turns step %c1 iter_args(%partial = %zero) -> !amx.tile<16x16xi32> {
    %a = amx.tile_load %in[%c0, %c0] : memref<16x64xi8> into !amx.tile<16x64xi8>
    %next = amx.tile_muli %a, %a, %partial : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
    scf.yield %next : !amx.tile<16x16xi32>
  }
  amx.tile_store %out[%c0, %c0], %sum : memref<16x16xi32>, !amx.tile<16x16xi32>
  return
}
