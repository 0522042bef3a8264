# The test of the template needs these too, so they do not come from Meson's GLib preset alone.
xgettext_args = [
  '--from-code=UTF-8', '--add-location=file', '--add-comments=Translators:',
  '--keyword=_', '--keyword=N_', '--keyword=NN_:1,2', '--keyword=C_:1c,2', '--keyword=NC_:1c,2',
  '--keyword=g_dngettext:2,3', '--keyword=g_dpgettext2:2c,3',
]
catalogs = i18n.gettext('whylate', preset: 'glib', args: xgettext_args)[0]
