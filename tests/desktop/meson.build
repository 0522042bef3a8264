# These check data, so a sanitizer has nothing to add.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

desktop_env = environment({
  'APP_ID': app_id,
  'BUILT': meson.project_build_root() / 'data',
  'GDK_DISABLE': no_gl,
  'GIO_USE_VFS': 'local',
  'LC_ALL': 'C.UTF-8',
  'SOURCE': meson.project_source_root(),
  'VERSION': meson.project_version(),
  'WHYLATE': app.full_path(),
  'WHYLATE_CLI': cli.full_path(),
})

foreach name, how : {
  'appstream': {'depends': translated['metainfo']},
  'completion': {'depends': [app, cli]},
  'desktop-file': {'depends': [translated['desktop'], translated['mime']]},
  'flatpak': {},
  'man-pages': {'depends': [app, cli]},
  'mime': {'depends': translated['mime']},
  'schema': {},
  'translations': {'args': xgettext_args},
}
  test(name, find_program(name), kwargs: how, env: desktop_env, protocol: 'tap', suite: 'desktop',
    timeout: 120)
endforeach
test('templates', with_display, args: files('templates'), env: desktop_env, protocol: 'tap',
  suite: 'desktop', timeout: 120)
