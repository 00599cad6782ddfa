// One core multiplies rows of A by a packed B, a tile at a time. --arg 0 and 2 give the rows.
!factor = !amx.tile<16x32xbf16>
!sum = !amx.tile<16x16xf32>

func.func @main(%a: memref<?x1056xbf16>, %b: memref<528x1056xbf16>, %c: memref<?x528xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c528 = arith.constant 528 : index
  %rows = memref.dim %a, %c0 : memref<?x1056xbf16>
  scf.for %i = %c0 to %rows step %c16 {
    scf.for %j = %c0 to %c528 step %c16 {
      %zero = amx.tile_zero : !sum
      %pairs = arith.muli %j, %c2 : index
      %total = scf.for %k = %c0 to %c528 step %c16 iter_args(%partial = %zero) -> !sum {
        %column = arith.muli %k, %c2 : index
        %left = amx.tile_load %a[%i, %column] : memref<?x1056xbf16> into !factor
        %right = amx.tile_load %b[%k, %pairs] : memref<528x1056xbf16> into !factor
        %next = amx.tile_mulf %left, %right, %partial : !factor, !factor, !sum
        scf.yield %next : !sum
      }
      amx.tile_store %c[%i, %j], %total : memref<?x528xf32>, !sum
    }
  }
  return
}
