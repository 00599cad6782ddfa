// The copy of tma.trace in MLIR. Run it with one of:
//   --entry nvgpu --config h100      --entry xegpu --config pvc      --entry amx --config sapphire-rapids
!matrix = memref<64x128xbf16>
!tile = memref<16x32xbf16, #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_64b, l2promo = none, oob = zero, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>

func.func @nvgpu(%a: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %any_a = memref.cast %a : !matrix to memref<*xbf16>
  %any_c = memref.cast %c : !matrix to memref<*xbf16>
  %from = nvgpu.tma.create.descriptor %any_a box[%c16, %c32] : memref<*xbf16> -> !map
  %to = nvgpu.tma.create.descriptor %any_c box[%c16, %c32] : memref<*xbf16> -> !map
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %bytes = arith.constant 1024 : index
    %even = arith.constant false
    %tile = memref.alloc() : !tile
    %loaded = nvgpu.mbarrier.create -> !barrier
    nvgpu.mbarrier.init %loaded[%c0], %c1 : !barrier
    nvgpu.mbarrier.arrive.expect_tx %loaded[%c0], %bytes : !barrier
    // Coordinates are innermost first, although the box is not.
    nvgpu.tma.async.load %from[%c32, %c8], %loaded[%c0] to %tile : !map, !barrier -> !tile
    nvgpu.mbarrier.try_wait.parity %loaded[%c0], %even, %bytes : !barrier
    nvgpu.tma.async.store %tile to %to[%c0, %c0] : !tile -> !map
    nvvm.cp.async.bulk.commit.group
    nvvm.cp.async.bulk.wait_group 0
    gpu.terminator
  }
  return
}

!block = !xegpu.tensor_desc<16x32xbf16, #xegpu.layout<inst_data = [8, 32]>>

func.func @xegpu(%a: !matrix, %c: !matrix) {
  %from = xegpu.create_nd_tdesc %a : !matrix -> !block
  %to = xegpu.create_nd_tdesc %c : !matrix -> !block
  %tile = xegpu.load_nd %from[8, 32] : !block -> vector<16x32xbf16>
  xegpu.store_nd %tile, %to[0, 0] : vector<16x32xbf16>, !block
  return
}

func.func @amx(%a: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  %tile = amx.tile_load %a[%c8, %c32] : !matrix into !amx.tile<16x32xbf16>
  amx.tile_store %c[%c0, %c0], %tile : !matrix, !amx.tile<16x32xbf16>
  return
}
