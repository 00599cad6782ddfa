file(GLOB assets CONFIGURE_DEPENDS assets/*)
tmasim_embed(tmasim_sim view_assets ${assets})
