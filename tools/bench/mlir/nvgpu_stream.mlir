// In each of 132 blocks, one thread of a warpgroup loads tiles that all of them wait for. --arg 0 gives the rows.
!tile = memref<64x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

func.func @main(%a: memref<?x8448xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c132 = arith.constant 132 : index
  %rows = memref.dim %a, %c0 : memref<?x8448xf16>
  %any = memref.cast %a : memref<?x8448xf16> to memref<*xf16>
  %map = nvgpu.tma.create.descriptor %any box[%c64, %c64] : memref<*xf16> -> !map
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c132, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %bytes = arith.constant 8192 : index
    %tile = memref.alloc() : !tile
    %full = nvgpu.mbarrier.create -> !barrier
    %leader = arith.cmpi eq, %tx, %c0 : index
    %column = arith.muli %bx, %c64 : index
    nvgpu.mbarrier.init %full[%c0], %c1, predicate = %leader : !barrier
    gpu.barrier
    scf.for %row = %c0 to %rows step %c64 {
      scf.if %leader {
        nvgpu.mbarrier.arrive.expect_tx %full[%c0], %bytes : !barrier
        nvgpu.tma.async.load %map[%column, %row], %full[%c0] to %tile : !map, !barrier -> !tile
      }
      %turn = arith.divui %row, %c64 : index
      %parity = arith.index_cast %turn : index to i1
      nvgpu.mbarrier.try_wait.parity %full[%c0], %parity, %bytes : !barrier
      gpu.barrier
    }
    gpu.terminator
  }
  return
}
